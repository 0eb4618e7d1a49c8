package io.millrace.common.storage;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lock for stores that have none. Each holder creates the next numbered file and keeps changing
 * it. A successor takes over once it has watched that file stand still for a whole term, so no two
 * clocks are ever compared.
 */
final class Lease implements WriterLock.Hold {
  static final Duration TERM = Duration.ofSeconds(30);

  private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
  private static final String RELEASED = "1 released";
  private static final int RENEWALS_PER_TERM = 10;

  private final Notes notes;
  private final long number;
  private final ScheduledExecutorService renewer =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "millrace-lease");
            thread.setDaemon(true);
            return thread;
          });

  @SuppressWarnings("FutureReturnValueIgnored") // A renewal handles its own failure.
  private Lease(Notes notes, long number, Duration term) {
    this.notes = notes;
    this.number = number;
    long pause = term.toMillis() / RENEWALS_PER_TERM;
    renewer.scheduleWithFixedDelay(this::renew, pause, pause, MILLISECONDS);
  }

  static Optional<WriterLock.Hold> tryAcquire(Folder folder, Duration term) {
    Notes notes = new Notes(folder);
    long last = notes.latestNumber().orElse(-1);
    boolean free = last < 0 || runsOut(notes, last, term);
    return free && folder.create(Long.toString(last + 1), signOfLife())
        ? Optional.of(new Lease(notes, last + 1, term))
        : Optional.empty();
  }

  private static boolean runsOut(Notes notes, long number, Duration term) {
    Optional<String> first = notes.read(number);
    Optional<String> now = first;
    for (int look = 0; !now.equals(Optional.of(RELEASED)); look++) {
      if (!now.equals(first)) {
        return false;
      }
      if (look == RENEWALS_PER_TERM) {
        break;
      }
      Pause.of(term.dividedBy(RENEWALS_PER_TERM));
      now = notes.read(number);
    }
    return true;
  }

  @Override
  public boolean isHeld() {
    return notes.latestNumber().equals(OptionalLong.of(number));
  }

  @Override
  public synchronized void release() {
    renewer.shutdown();
    notes.write(number, RELEASED);
  }

  private synchronized void renew() {
    try {
      if (!renewer.isShutdown() && isHeld()) {
        notes.write(number, signOfLife());
      }
    } catch (UncheckedIOException e) {
      LOG.warn("Could not renew a lease: {}", e.getMessage());
    }
  }

  private static String signOfLife() {
    return "1 " + UUID.randomUUID();
  }
}
