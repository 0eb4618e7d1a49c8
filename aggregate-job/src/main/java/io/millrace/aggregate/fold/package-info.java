/** The fold of one key group: a pure function of its state, its new events and a tick. No Spark. */
@NullMarked
package io.millrace.aggregate.fold;

import org.jspecify.annotations.NullMarked;
