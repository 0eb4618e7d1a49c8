package io.millrace.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Outcome;
import io.millrace.common.SharedSpark;
import io.millrace.delta.S3LogStore;
import io.millrace.e2e.harness.Cli;
import io.millrace.e2e.harness.Rig;
import io.millrace.e2e.harness.Running;
import io.millrace.e2e.harness.Seaweed;
import io.millrace.e2e.harness.Session;
import io.millrace.e2e.harness.Visit;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables and checkpoints on S3. */
@Tag("long")
class S3IT {
  private static Seaweed store;

  @BeforeAll
  static void startStore(@TempDir Path folder) throws IOException, InterruptedException {
    store = new Seaweed(folder);
    store.awaitReady();
  }

  @AfterAll
  static void stopStore() {
    store.close();
  }

  @Test
  void resumesOpenStateFromS3AndStaysExact(@TempDir Path folder) {
    String settings =
        store.hadoopSettings().entrySet().stream()
            .map(
                entry ->
                    "spark.\"hadoop.%s\" = \"%s\"\n".formatted(entry.getKey(), entry.getValue()))
            .collect(joining());
    Rig rig = new Rig(folder, 2, settings + "storage = \"" + Seaweed.BUCKET + "/shop\"");

    rig.send(Visit.shuffled(1, 600, 20, 2, 0));
    run("run", rig.conf(), "--once");
    rig.send(Visit.shuffled(2, 600, 20, 2, 600));
    String log = run("run", rig.conf(), "--drain", "--verbose").err();

    assertThat(log.lines())
        .anyMatch(line -> line.contains("sessions, batch 1: 600 events"))
        .anyMatch(line -> line.contains(S3LogStore.class.getName()))
        .anyMatch(line -> line.contains("based on abortable stream"))
        .noneMatch(line -> line.contains("Renamed temp file"))
        .noneMatch(line -> line.contains(store.hadoopSettings().get("fs.s3a.secret.key")));
    assertThat(
            SharedSpark.session()
                .read()
                .format("delta")
                .options(store.hadoopSettings())
                .load(Seaweed.BUCKET + "/shop/tables/sessions")
                .collectAsList())
        .map(Session::of)
        .containsExactlyInAnyOrderElementsOf(rig.expected());
  }

  @Test
  void ofTwoCommitsWithOneVersionOnlyOneSucceeds() throws Exception {
    Configuration conf = new Configuration();
    store.hadoopSettings().forEach(conf::set);
    S3LogStore log = new S3LogStore(conf);
    for (int version = 0; version < 20; version++) {
      var commit = new org.apache.hadoop.fs.Path(Seaweed.BUCKET + "/race/" + version + ".json");
      CyclicBarrier together = new CyclicBarrier(2);
      FutureTask<Boolean> rival = new FutureTask<>(() -> commits(log, commit, "rival", together));
      new Thread(rival).start();

      boolean won = commits(log, commit, "own", together);

      assertThat(rival.get()).isNotEqualTo(won);
      try (var lines = log.read(commit, conf)) {
        assertThat(lines).toIterable().containsExactly(won ? "own" : "rival");
      }
    }
  }

  private static boolean commits(
      S3LogStore log, org.apache.hadoop.fs.Path commit, String line, CyclicBarrier together)
      throws Exception {
    together.await();
    try {
      log.write(commit, List.of(line).iterator(), false, log.initHadoopConf());
      return true;
    } catch (FileAlreadyExistsException lost) {
      return false;
    }
  }

  private static Outcome run(Object... args) {
    ProcessBuilder command = Cli.command(args);
    command
        .environment()
        .put(
            "MILLRACE_CLASSPATH",
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(
                    jar -> jar.matches(".*(hadoop-aws|amazon|httpcomponents|reactive-streams).*"))
                .collect(joining(File.pathSeparator)));
    try (Running running = Running.start(command)) {
      return running.await().succeeded();
    }
  }
}
