/** The Spark session, and the thin adapters between plain Java and Spark. */
@NullMarked
package io.millrace.common.spark;

import org.jspecify.annotations.NullMarked;
