package io.millrace.ingest;

import io.millrace.common.job.Hourly;
import io.millrace.common.schema.Progress;
import io.millrace.common.storage.Errands;
import io.millrace.common.storage.Json;
import io.millrace.delta.Upkeep;
import io.millrace.ingest.intake.Intake;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** The work on ingest's tables that is done between batches, or while the job is stopped. */
final class Chores {
  static final String REPLAY = "replay";
  static final String MAINTAIN = "maintain";

  private final SparkSession spark;
  private final IngestTables tables;
  private final Supplier<Progress> progress;
  private final Consumer<Progress> progressed;
  private final Hourly hourly = new Hourly();

  Chores(
      SparkSession spark,
      IngestTables tables,
      Supplier<Progress> progress,
      Consumer<Progress> progressed) {
    this.spark = spark;
    this.tables = tables;
    this.progress = progress;
    this.progressed = progressed;
  }

  void serve(Errands errands, Intake intake) {
    errands.serve(
        request -> {
          try {
            return run(request, intake);
          } finally {
            // Even a failed errand may have committed, so ask the table.
            progressed.accept(tables.resume());
          }
        });
    hourly.run(
        () -> {
          expireEvents();
          tables.side().expire();
        });
  }

  String run(String errand, Intake intake) {
    if (errand.equals(REPLAY)) {
      return Json.write(Replay.run(spark, intake, tables, progress.get()));
    }
    return expireEvents().map(said -> said + "\n").orElse("")
        + Upkeep.maintain(tables.events().table())
        + "\n"
        + tables.side().maintain();
  }

  private Optional<String> expireEvents() {
    return tables.side().expiry().map(expiry -> expiry.events(tables.events().table()));
  }
}
