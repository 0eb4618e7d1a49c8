package io.millrace.common.job;

import io.millrace.common.storage.Errands;
import io.millrace.common.storage.WriterLock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;

/**
 * What a query does between two batches: it makes sure of its lock, does the errands that commands
 * have left, and at its start and then hourly expires old rows.
 */
public final class Interlude implements Runnable {
  private final WriterLock lock;
  private final Errands errands;
  private final UnaryOperator<String> errand;
  private final Runnable expire;
  private Instant expiryDue = Instant.MIN;

  public Interlude(QueryHome home, WriterLock lock, UnaryOperator<String> errand, Runnable expire) {
    this.lock = lock;
    this.errands = home.errands();
    this.errand = errand;
    this.expire = expire;
  }

  @Override
  public void run() {
    lock.check();
    errands.serve(errand);
    if (Instant.now().isAfter(expiryDue)) {
      expiryDue = Instant.now().plus(Duration.ofHours(1));
      expire.run();
    }
  }
}
