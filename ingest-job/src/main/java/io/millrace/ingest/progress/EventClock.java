package io.millrace.ingest.progress;

import io.millrace.common.Micros;
import java.time.Duration;

/**
 * One partition's event time, which a short run of wild timestamps cannot move. A jump counts only
 * once enough events in a row have made it. A partition's first event is such a jump.
 */
final class EventClock {
  static final int PROOF = 100;
  private static final long JUMP = Micros.of(Duration.ofHours(1));

  long time;
  int jumpLength;
  long jumpLeast;
  long jumpLast;

  EventClock(long time, int jumpLength, long jumpLeast, long jumpLast) {
    this.time = time;
    this.jumpLength = jumpLength;
    this.jumpLeast = jumpLeast;
    this.jumpLast = jumpLast;
  }

  void observe(long eventTime) {
    if (eventTime <= Micros.plus(time, JUMP)) {
      time = Math.max(time, eventTime);
      jumpLength = 0;
    } else {
      jumpLeast = jumpLength == 0 ? eventTime : Math.min(jumpLeast, eventTime);
      jumpLast = eventTime;
      if (++jumpLength == PROOF) {
        believe(jumpLeast);
      }
    }
  }

  /** Takes over from a clock that started blank, on events that this one has only begun. */
  void continueWith(EventClock later) {
    time = Math.max(time, later.time);
    jumpLength = later.jumpLeast > Micros.plus(time, JUMP) ? later.jumpLength : 0;
    jumpLeast = later.jumpLeast;
    jumpLast = later.jumpLast;
  }

  void believe(long eventTime) {
    time = Math.max(time, eventTime);
    jumpLength = 0;
  }
}
