package io.millrace.common.job;

import java.time.Duration;
import java.time.Instant;

/** Lets a loop do something at its first turn, and then once an hour. */
public final class Hourly {
  private Instant due = Instant.MIN;

  public void run(Runnable work) {
    if (Instant.now().isAfter(due)) {
      due = Instant.now().plus(Duration.ofHours(1));
      work.run();
    }
  }
}
