/** Both jobs in one process: side by side, or joined into one query. */
@NullMarked
package io.millrace.cli.chain;

import org.jspecify.annotations.NullMarked;
