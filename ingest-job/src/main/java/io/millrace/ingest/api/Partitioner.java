package io.millrace.ingest.api;

/**
 * Chooses the file of a commit that an event goes to. It is made once in each task, by a public
 * constructor without parameters. Whatever it chooses, aggregations see each key's events in order.
 */
public interface Partitioner {
  /** Returns a number from 0 up to but not including {@code partitions}. */
  int partition(String key, int partitions);
}
