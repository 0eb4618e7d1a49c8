package io.millrace.aggregate.engine;

import io.millrace.common.Micros;

/**
 * How far an aggregation has come with a batch.
 *
 * @param version the last version of {@code events} that it has read; -1 for none, or no table
 * @param read how many events it has been given in all
 * @param ingested how many ingest had committed by then; more, if some were gone before a rebuild
 */
public record Reach(long frontier, boolean drained, long version, long read, long ingested) {
  public static final Reach START = new Reach(Micros.NONE, false, -1, 0, 0);
}
