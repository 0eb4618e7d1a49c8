/** The millrace command and its subcommands. */
@NullMarked
package io.millrace.cli;

import org.jspecify.annotations.NullMarked;
