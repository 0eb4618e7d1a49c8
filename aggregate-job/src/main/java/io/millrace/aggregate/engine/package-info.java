/**
 * The fold on Spark: packing events into key groups, the state operator, and each batch's commit.
 */
@NullMarked
package io.millrace.aggregate.engine;

import org.jspecify.annotations.NullMarked;
