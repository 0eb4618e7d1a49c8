package io.millrace.aggregate;

import io.millrace.aggregate.engine.Reach;

/**
 * One batch of an aggregation: the offset that Spark logs. The frontier is part of it, so a replay
 * sees the same one.
 *
 * @param pass whether the batch reads the whole table, and not the commits since the last batch
 */
record Step(int format, long batch, boolean pass, Reach reach) {
  Step(long batch, boolean pass, Reach reach) {
    this(1, batch, pass, reach);
  }
}
