package io.millrace.delta;

import java.util.Map;

/**
 * What a table was when a checkpoint last saw it. It is stored after the commit, so the table may
 * be ahead of it, but never behind.
 *
 * @param batches the last batch of each query that had written the table
 */
record Receipt(int format, String tableId, long version, Map<String, Long> batches) {
  static final int FORMAT = 1;

  static Receipt of(Log.State state) {
    return new Receipt(FORMAT, state.id(), state.version(), state.batches());
  }
}
