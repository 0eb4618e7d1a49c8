package io.millrace.ingest;

import io.millrace.common.Refusal;
import io.millrace.common.job.QueryHome;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.storage.WriterLock;
import io.millrace.delta.Table;
import io.millrace.ingest.inlet.Recovery;
import io.millrace.ingest.inlet.SideTables;
import io.millrace.ingest.intake.Intake;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The way out of ingest's refusals. The {@code events} table knows where ingest stands, so a
 * checkpoint that does not fit is simply dropped.
 */
public final class IngestRecovery {
  private final SparkSession spark;
  private final Pipeline pipeline;
  private final QueryHome home;
  private final Table events;

  public IngestRecovery(SparkSession spark, Pipeline pipeline) {
    this.spark = spark;
    this.pipeline = pipeline;
    this.home = QueryHome.ingest(spark, pipeline);
    this.events = IngestTables.events(spark, pipeline);
  }

  /** What going on would mean; empty if there is nothing to recover from. */
  public List<String> steps() {
    List<String> steps = new ArrayList<>();
    mismatch()
        .ifPresent(
            problem ->
                steps.add(
                    problem
                        + (events.exists()
                            ? "Drop ingest's checkpoint, and go on from the last commit in events."
                            : "Drop ingest's checkpoint, and read the topics again, from source.start.")
                        + " `millrace audit` then names any record that no table has."));
    steps.addAll(Recovery.plan(pipeline, IngestTables.progress(events)).steps());
    return steps;
  }

  public void apply() {
    try (WriterLock lock = home.lock()) {
      home.checkpoint().delete();
      if (events.exists()) {
        try (IngestTables tables = new IngestTables(spark, pipeline, home, events.schema())) {
          Recovery recovery = Recovery.plan(pipeline, tables.resume());
          recovery.apply(tables.side(), tables.heartbeats());
        }
      }
    }
  }

  private Optional<String> mismatch() {
    StructType columns =
        events.exists() ? events.schema() : Intake.create(spark, pipeline).columns();
    return Refusal.endingIn(
        SideTables.REMEDY, () -> IngestTables.check(spark, pipeline, home, columns));
  }
}
