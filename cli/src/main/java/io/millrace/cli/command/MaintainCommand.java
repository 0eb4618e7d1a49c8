package io.millrace.cli.command;

import io.millrace.aggregate.AggregateJob;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.cli.chain.DirectJob;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.spark.SparkSessions;
import io.millrace.ingest.IngestJob;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "maintain",
    description = {
      "Expires old rows, compacts small files and vacuums, in all of the pipeline's tables.",
      "A running job does this itself, between two batches."
    })
public final class MaintainCommand implements Runnable {
  @Mixin PipelineOptions options = new PipelineOptions();

  @Override
  public void run() {
    Pipeline pipeline = options.load();
    CheckCommand.checkSettings(pipeline);
    SparkSession spark = SparkSessions.start(pipeline);
    if (DirectJob.wrote(spark, pipeline)) {
      System.out.println(new DirectJob(spark, pipeline).maintain());
      return;
    }
    System.out.println(IngestJob.maintain(spark, pipeline));
    for (AggregationSettings aggregation : AggregationSettings.of(pipeline, List.of())) {
      AggregateJob.maintain(spark, pipeline, aggregation).lines().forEach(System.out::println);
    }
  }
}
