package io.millrace.cli.command;

import io.millrace.cli.chain.Chain;
import io.millrace.cli.chain.DirectJob;
import io.millrace.common.Refusal;
import io.millrace.common.job.Ending;
import io.millrace.common.job.Shutdown;
import io.millrace.common.settings.Pipeline;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Runs both jobs in one process.")
public final class RunCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();
  @Mixin Ending ending = new Ending();

  @Option(
      names = "--direct",
      description =
          "Joins the jobs into one query, which is faster. It keeps no events table, so there is no rebuild or replay.")
  boolean direct;

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    CheckCommand.checkSettings(pipeline);
    try (Connection kafka = Connection.open(pipeline)) {
      SparkSession spark = kafka.startSpark(ending.until());
      if (direct
          ? Stored.of(spark, pipeline).events().exists()
          : DirectJob.wrote(spark, pipeline)) {
        throw new Refusal(
            "The storage %s was written %s --direct. Run it that way, or choose another storage."
                .formatted(pipeline.storage(), direct ? "without" : "with"));
      }
      Shutdown.await(
          direct
              ? DirectJob.start(spark, kafka.pipeline(), ending.until())
              : Chain.start(spark, kafka.pipeline(), ending.until()));
    }
  }
}
