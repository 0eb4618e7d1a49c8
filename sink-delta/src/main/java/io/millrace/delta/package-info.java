/**
 * Writes Delta tables exactly once, guards them against the wrong writer, and keeps them in shape.
 */
@NullMarked
package io.millrace.delta;

import org.jspecify.annotations.NullMarked;
