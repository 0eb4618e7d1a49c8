package io.millrace.aggregate.fold;

import java.util.Comparator;

/** The order in which an aggregator sees a key's events: by rank, then by Kafka position. */
public enum Order implements Comparator<Event> {
  /** By event time. Events wait for the frontier, and those behind it are late. */
  TIME,
  /** By offset. Events are applied at once. */
  LOG;

  private static final int OFFSET_BITS = 46;

  public long rank(Event event) {
    return this == TIME ? event.time() : ((long) event.partition() << OFFSET_BITS) + event.offset();
  }

  @Override
  public int compare(Event left, Event right) {
    int order = Long.compare(rank(left), rank(right));
    if (order == 0) {
      order = left.topic().compareTo(right.topic());
    }
    if (order == 0) {
      order = Integer.compare(left.partition(), right.partition());
    }
    return order != 0 ? order : Long.compare(left.offset(), right.offset());
  }
}
