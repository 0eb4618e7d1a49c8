/** The aggregators that a pipeline file sets up alone, each written on the public API. */
@NullMarked
package io.millrace.aggregate.builtin;

import org.jspecify.annotations.NullMarked;
