package io.millrace.common;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Times as Spark keeps them: microseconds since 1970, in a long. */
public final class Micros {
  /** Before every time. It also stands for a time that is not known yet. */
  public static final long NONE = Long.MIN_VALUE;

  /** After every time. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final long PER_SECOND = 1_000_000;

  private Micros() {}

  public static long of(Instant time) {
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), PER_SECOND), time.getNano() / 1_000);
  }

  public static long of(Duration duration) {
    return of(Instant.EPOCH.plus(duration));
  }

  public static long now() {
    return of(Instant.now());
  }

  public static Instant instant(long time) {
    return Instant.ofEpochSecond(
        Math.floorDiv(time, PER_SECOND), Math.floorMod(time, PER_SECOND) * 1_000);
  }

  /** A time that has no zone. */
  public static LocalDateTime local(long time) {
    return LocalDateTime.ofInstant(instant(time), ZoneOffset.UTC);
  }

  /** Adds without overflow; {@link #NONE} and {@link #NEVER} stay what they are. */
  public static long plus(long time, long span) {
    if (time == NONE || time == NEVER) {
      return time;
    }
    long sum = time + span;
    boolean overflows = ((time ^ sum) & (span ^ sum)) < 0;
    return !overflows ? sum : span < 0 ? NONE : NEVER;
  }

  public static String text(long time) {
    return time == NONE ? "none" : instant(time).toString();
  }
}
