package io.millrace.cli.command;

import io.millrace.aggregate.AggregateJob;
import io.millrace.common.job.Ending;
import io.millrace.common.job.Shutdown;
import io.millrace.common.settings.Pipeline;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "aggregate",
    description = "Runs the aggregate job: the table events to each aggregation's results.")
public final class AggregateCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();
  @Mixin Ending ending = new Ending();

  @Parameters(index = "1..*", paramLabel = "NAME", description = "Only these aggregations.")
  List<String> names = new ArrayList<>();

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    try (Connection kafka = Connection.forSinks(pipeline, AggregateJob.settings(pipeline, names))) {
      Shutdown.await(
          AggregateJob.start(
              kafka.startSpark(ending.until()), kafka.pipeline(), names, ending.until()));
    }
  }
}
