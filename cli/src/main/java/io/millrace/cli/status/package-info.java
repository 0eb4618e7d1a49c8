/** What the status command reports, and how it is drawn. */
@NullMarked
package io.millrace.cli.status;

import org.jspecify.annotations.NullMarked;
