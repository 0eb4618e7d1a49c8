/** The aggregate job: each aggregation as a streaming query over the events table. */
@NullMarked
package io.millrace.aggregate;

import org.jspecify.annotations.NullMarked;
