package io.millrace.ingest;

import io.millrace.common.settings.Pipeline;
import io.millrace.common.storage.Json;
import io.millrace.delta.Table;
import io.millrace.delta.Upkeep;
import io.millrace.ingest.inlet.Inlet;
import io.millrace.ingest.intake.Intake;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The work on ingest's tables that is done between batches, or while the job is stopped. */
record Chores(SparkSession spark, Pipeline pipeline, IngestTables tables) {
  static final String REPLAY = "replay";
  static final String MAINTAIN = "maintain";

  String run(String errand) {
    return errand.equals(REPLAY) ? Json.write(replay()) : maintain();
  }

  String runBeside(Inlet running, String errand) {
    try {
      return run(errand);
    } finally {
      // Even a failed errand may have committed, so ask the table.
      running.publish(tables.resume());
    }
  }

  void expire() {
    expireEvents();
    tables.side().expire();
  }

  /**
   * The fix that a replay follows may be newer than the running job, so it reads the files again.
   */
  private Replay.Summary replay() {
    Pipeline mended = pipeline.reread();
    Table events = tables.events().table();
    IngestTables.requireSameKey(events, mended);
    return Replay.run(spark, Intake.create(spark, mended), tables, IngestTables.progress(events));
  }

  private String maintain() {
    return expireEvents().map(said -> said + "\n").orElse("")
        + Upkeep.maintain(tables.events().table())
        + "\n"
        + tables.side().maintain();
  }

  private Optional<String> expireEvents() {
    return tables.side().expiry().map(expiry -> expiry.events(tables.events().table()));
  }
}
