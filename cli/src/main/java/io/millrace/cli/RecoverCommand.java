package io.millrace.cli;

import io.millrace.aggregate.AggregateJob;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.common.Refusal;
import io.millrace.common.job.QueryHome;
import io.millrace.common.job.Until;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.storage.WriterLock;
import io.millrace.ingest.IngestRecovery;
import io.millrace.ingest.inlet.Recovery;
import io.millrace.ingest.inlet.SideTables;
import io.millrace.ingest.intake.Intake;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "recover",
    description =
        "After a refusal, shows what going on would mean. With --yes, records it and does so.")
final class RecoverCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();

  @Option(names = "--yes", description = "Takes the steps.")
  boolean yes;

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    CheckCommand.checkSettings(pipeline);
    try (Connection kafka = Connection.open(pipeline)) {
      Stored stored = Stored.of(kafka.startSpark(), kafka.pipeline());
      boolean any = stored.direct() ? recoverDirect(stored) : recoverJobs(stored);
      System.out.println(
          !any
              ? "There is nothing to recover from."
              : yes
                  ? "Done. The jobs can be started again."
                  : "Nothing was changed. To go on, add --yes.");
    }
  }

  private boolean recoverJobs(Stored stored) {
    SparkSession spark = stored.spark();
    Pipeline pipeline = stored.pipeline();
    IngestRecovery ingest = new IngestRecovery(spark, pipeline);
    boolean any = take(ingest.steps(), ingest::apply);
    for (AggregationSettings settings : AggregationSettings.of(pipeline, List.of())) {

      if (stored.events().exists()) {
        any |=
            take(
                AggregateJob.rebuildNeeded(spark, pipeline, settings).stream()
                    .map(problem -> problem + "Rebuild " + settings.name() + " from the events.")
                    .toList(),
                () ->
                    AggregateJob.rebuild(spark, pipeline, settings.name(), false, Until.CAUGHT_UP)
                        .await());
      } else if (stored.tally(settings.name()).isPresent()) {
        System.out.printf(
            "- %1$s was computed from the lost table. Once `millrace ingest` has caught up, run `millrace rebuild CONF %1$s --yes`.%n",
            settings.name());
        any = true;
      }
    }
    return any;
  }

  private boolean recoverDirect(Stored stored) {
    SparkSession spark = stored.spark();
    Pipeline pipeline = stored.pipeline();
    QueryHome home = QueryHome.direct(spark, pipeline);
    new DirectJob(spark, pipeline).check(Intake.create(spark, pipeline).columns());
    try (WriterLock lock = home.lock()) {
      Recovery recovery = Recovery.plan(pipeline, stored.progress());
      if (!recovery.steps().isEmpty() && DirectFeed.Step.pending(home.checkpoint()).isPresent()) {
        throw new Refusal(
            "Kafka has lost records of a batch that is half written. A direct pipeline cannot finish it: start it anew on another storage.");
      }
      return take(
          recovery.steps(),
          () -> {
            try (SideTables side = new SideTables(spark, pipeline, home, DirectJob.REMEDY)) {
              recovery.apply(side, DirectJob.heartbeats(home));
            }
          });
    }
  }

  private boolean take(List<String> steps, Runnable action) {
    steps.forEach(step -> System.out.println("- " + step));
    if (yes && !steps.isEmpty()) {
      action.run();
    }
    return !steps.isEmpty();
  }
}
