/** The {@code aggregations} block of a pipeline file. */
@NullMarked
package io.millrace.aggregate.settings;

import org.jspecify.annotations.NullMarked;
