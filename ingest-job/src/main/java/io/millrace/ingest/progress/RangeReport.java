package io.millrace.ingest.progress;

import io.millrace.common.Micros;
import java.util.Arrays;

/**
 * What a task found in one range.
 *
 * <p>A task does not know its partition's clock, since an earlier task may read the range before.
 * So it reports its first event times as they are, and what a blank clock made of them all.
 */
public record RangeReport(
    Range range,
    long events,
    long rejects,
    long filtered,
    long[] firstTimes,
    long time,
    int jumpLength,
    long jumpLeast,
    long jumpLast) {

  void applyTo(EventClock clock) {
    for (long eventTime : firstTimes) {
      clock.observe(eventTime);
    }
    if (events > firstTimes.length) {
      clock.continueWith(new EventClock(time, jumpLength, jumpLeast, jumpLast));
    }
  }

  /** Takes note of a range's records, in their order. */
  public static final class Builder {
    private final Range range;
    private final long[] firstTimes = new long[2 * EventClock.PROOF];
    private final EventClock clock = new EventClock(Micros.NONE, 0, Micros.NONE, Micros.NONE);
    private long events;
    private long rejects;
    private long filtered;

    public Builder(Range range) {
      this.range = range;
    }

    public void event(long time) {
      if (events < firstTimes.length) {
        firstTimes[(int) events] = time;
      }
      events++;
      clock.observe(time);
    }

    public void reject() {
      rejects++;
    }

    public void filtered() {
      filtered++;
    }

    public RangeReport build() {
      return new RangeReport(
          range,
          events,
          rejects,
          filtered,
          Arrays.copyOf(firstTimes, (int) Math.min(events, firstTimes.length)),
          clock.time,
          clock.jumpLength,
          clock.jumpLeast,
          clock.jumpLast);
    }
  }
}
