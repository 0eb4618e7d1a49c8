package io.millrace.cli.command;

import io.millrace.aggregate.AggregateJob;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.cli.chain.DirectJob;
import io.millrace.common.job.Until;
import io.millrace.common.settings.Pipeline;
import io.millrace.ingest.IngestRecovery;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "recover",
    description =
        "After a refusal, shows what going on would mean. With --yes, records it and does so.")
public final class RecoverCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();

  @Option(names = "--yes", description = "Takes the steps.")
  boolean yes;

  private boolean anySteps;

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    CheckCommand.checkSettings(pipeline);
    try (Connection kafka = Connection.open(pipeline)) {
      Stored stored = Stored.of(kafka.startSpark(), kafka.pipeline());
      if (stored.direct()) {
        new DirectJob(stored.spark(), stored.pipeline()).recover(this::consent);
      } else {
        recoverJobs(stored);
      }
    }
    String outcome =
        yes ? "Done. The jobs can be started again." : "Nothing was changed. To go on, add --yes.";
    System.out.println(anySteps ? outcome : "There is nothing to recover from.");
  }

  private void recoverJobs(Stored stored) {
    SparkSession spark = stored.spark();
    Pipeline pipeline = stored.pipeline();
    IngestRecovery ingest = new IngestRecovery(spark, pipeline);
    if (consent(ingest.steps())) {
      ingest.apply();
    }
    for (AggregationSettings settings : AggregationSettings.of(pipeline, List.of())) {
      String name = settings.name();
      if (stored.events().exists()) {
        List<String> steps =
            AggregateJob.rebuildNeeded(spark, pipeline, settings).stream()
                .map(problem -> problem + "Rebuild " + name + " from the events.")
                .toList();
        if (consent(steps)) {
          AggregateJob.rebuild(spark, pipeline, name, false, Until.CAUGHT_UP).await();
        }
      } else if (stored.tally(name).isPresent()) {
        show(
            ("%1$s was computed from the lost table. Once `millrace ingest` has caught up, run"
                    + " `millrace rebuild CONF %1$s --yes`.")
                .formatted(name));
      }
    }
  }

  /** Shows the steps, and says whether to take them. */
  private boolean consent(List<String> steps) {
    steps.forEach(this::show);
    return yes && !steps.isEmpty();
  }

  private void show(String step) {
    System.out.println("- " + step);
    anySteps = true;
  }
}
