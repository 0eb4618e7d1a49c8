package io.millrace.cli.chain;

import io.millrace.aggregate.AggregateJob;
import io.millrace.aggregate.Upstream;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.common.EventColumns;
import io.millrace.common.job.Job;
import io.millrace.common.job.Until;
import io.millrace.common.settings.Pipeline;
import io.millrace.delta.Table;
import io.millrace.ingest.IngestJob;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;

/** Both jobs in one process. They run side by side, and still meet only in the events table. */
public final class Chain {
  private Chain() {}

  public static Job start(SparkSession spark, Pipeline pipeline, Until until) {
    Table events = Table.of(spark, pipeline, EventColumns.TABLE);
    OptionalLong version = OptionalLong.of(events.exists() ? events.version() : -1);
    Job ingest = IngestJob.start(spark, pipeline, until);
    if (AggregationSettings.of(pipeline, List.of()).isEmpty()) {
      return ingest;
    }
    Upstream upstream = new Upstream(version, ingest::isFinished);
    return Job.together(
        List.of(
            () -> ingest, () -> AggregateJob.start(spark, pipeline, List.of(), until, upstream)));
  }
}
