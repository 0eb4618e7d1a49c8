package io.millrace.e2e.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.e2e.harness.Cli;
import io.millrace.e2e.harness.Rig;
import io.millrace.e2e.harness.Running;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.FileUtils;
import org.awaitility.Awaitility;

/** A job as a packaged process that is killed, again and again. For one thread at a time. */
final class Victim {
  private static final int KILLED = 128 + 9;

  /** About as long as a batch takes. */
  private static final int SPREAD_MILLIS = 1_500;

  private final Rig rig;
  private final String job;
  private final List<String> queries;
  private final List<String> appended;
  private final Random random;
  private final Path archive;
  private int kills;
  private int killsInBatch;

  /** It shares classes from the archive, if that exists. */
  Victim(
      Rig rig, String job, List<String> queries, List<String> appended, long seed, Path archive) {
    this.rig = rig;
    this.job = job;
    this.queries = queries;
    this.appended = appended;
    this.random = new Random(seed);
    this.archive = archive;
  }

  /**
   * Starts the job, waits until it has got through a batch, and kills it in a later one. Every
   * other kill comes at a random moment. The rest come right after a commit of an appended table,
   * where a replay could double rows: that window is too short to leave to chance.
   *
   * @param meanwhile runs while the job is at work
   */
  void liveAndDie(Runnable meanwhile) {
    try (Running running = start()) {
      running.awaitOutput(any(queries) + ", batch ");
      meanwhile.run();
      if (kills % 2 == 0) {
        String log = "tables/" + any(appended) + "/_delta_log";
        Path next = rig.data(log).resolve("%020d.json".formatted(last(log) + 1));
        await(running, 0, () -> Files.exists(next));
      } else {
        await(running, 0, this::isInBatch);
        await(running, random.nextInt(SPREAD_MILLIS), this::isInBatch);
      }
      assertThat(running.kill().hasStatus(KILLED).err()).doesNotContain("millrace: ");
    }
    kills++;
    killsInBatch += isInBatch() ? 1 : 0;
  }

  /** Runs the job for another's sake. Its end is not counted as a kill. */
  void liveUntil(BooleanSupplier done) {
    if (!done.getAsBoolean()) {
      try (Running running = start()) {
        await(running, 0, done);
        running.kill().hasStatus(KILLED);
      }
    }
  }

  int kills() {
    return kills;
  }

  /** The kills that left a batch planned but not committed. */
  int killsInBatch() {
    return killsInBatch;
  }

  private Running start() {
    Path temporary = rig.conf().resolveSibling("tmp-" + job);
    FileUtils.deleteQuietly(temporary.toFile());
    ProcessBuilder command = Cli.disposable(Cli.command(job, rig.conf()), temporary);
    if (Files.exists(archive)) {
      Cli.withJvm(command, "-XX:SharedArchiveFile=" + archive);
    }
    return Running.start(command);
  }

  private static void await(Running running, int afterMillis, BooleanSupplier condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ofMillis(afterMillis))
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(5))
        .until(() -> condition.getAsBoolean() || !running.isAlive());
  }

  private String any(List<String> names) {
    return names.get(random.nextInt(names.size()));
  }

  private boolean isInBatch() {
    return queries.stream()
        .map(query -> (query.equals(job) ? "checkpoints/" : "checkpoints/aggregations/") + query)
        .anyMatch(checkpoint -> last(checkpoint + "/offsets") > last(checkpoint + "/commits"));
  }

  private long last(String log) {
    return Arrays.stream(Objects.requireNonNullElse(rig.data(log).toFile().list(), new String[0]))
        .map(name -> name.replace(".json", ""))
        .filter(name -> name.matches("\\d+"))
        .mapToLong(Long::parseLong)
        .max()
        .orElse(-1);
  }
}
