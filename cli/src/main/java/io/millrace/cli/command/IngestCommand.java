package io.millrace.cli.command;

import io.millrace.common.job.Ending;
import io.millrace.common.job.Shutdown;
import io.millrace.common.settings.Pipeline;
import io.millrace.ingest.IngestJob;
import io.millrace.ingest.inlet.InletSettings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "ingest",
    description = "Runs the ingest job: Kafka to the tables events and rejects.")
public final class IngestCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();
  @Mixin Ending ending = new Ending();

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    InletSettings.of(pipeline);
    try (Connection kafka = Connection.open(pipeline)) {
      Shutdown.await(
          IngestJob.start(kafka.startSpark(ending.until()), kafka.pipeline(), ending.until()));
    }
  }
}
