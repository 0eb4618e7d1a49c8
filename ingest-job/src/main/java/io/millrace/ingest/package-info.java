/** The ingest job, and the commands that work on its tables. */
@NullMarked
package io.millrace.ingest;

import org.jspecify.annotations.NullMarked;
