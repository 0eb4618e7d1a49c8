/** What to read next, and how far event time is complete. Plain functions, with no I/O. */
@NullMarked
package io.millrace.ingest.progress;

import org.jspecify.annotations.NullMarked;
