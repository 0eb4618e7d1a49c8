/** An aggregation's results and late events, as rows and in their sinks. */
@NullMarked
package io.millrace.aggregate.output;

import org.jspecify.annotations.NullMarked;
