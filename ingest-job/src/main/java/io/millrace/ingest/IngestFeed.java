package io.millrace.ingest;

import io.millrace.common.Progresses;
import io.millrace.common.avro.Schemas;
import io.millrace.common.schema.Progress;
import io.millrace.common.sink.Batch;
import io.millrace.common.spark.Feed;
import io.millrace.common.spark.Internals;
import io.millrace.common.spark.PackedRows;
import io.millrace.common.storage.Json;
import io.millrace.ingest.inlet.Inlet;
import io.millrace.ingest.inlet.InletSettings;
import io.millrace.ingest.inlet.Reading;
import io.millrace.ingest.intake.Intake;
import io.millrace.ingest.progress.Plan;
import java.util.Optional;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The ingest job's batches: from Kafka, through the shuffle, into {@code events}. The stream's rows
 * are blocks of events, so its schema stays the same when the events' schema grows.
 */
final class IngestFeed implements Feed {
  private final SparkSession spark;
  private final InletSettings settings;
  private final Inlet inlet;
  private final IngestTables tables;

  private Intake intake;
  private boolean exhausted;
  private @Nullable Current current;

  private record Current(Reading reading, Repartitioning repartitioning) {}

  IngestFeed(
      SparkSession spark, InletSettings settings, Intake intake, Inlet inlet, IngestTables tables) {
    this.spark = spark;
    this.settings = settings;
    this.intake = intake;
    this.inlet = inlet;
    this.tables = tables;
  }

  @Override
  public StructType schema() {
    return StructType.fromDDL("events binary");
  }

  @Override
  public Optional<String> next() {
    Optional<Plan> plan = inlet.plan();
    exhausted = plan.isPresent() && plan.get().size() == 0;
    if (exhausted) {
      inlet.publish(inlet.afterSilence(plan.get()));
      return Optional.empty();
    }
    return plan.map(Json::write);
  }

  @Override
  public boolean isExhausted() {
    return exhausted;
  }

  @Override
  public JavaRDD<InternalRow> read(String offset) {
    Plan plan = Json.read(offset, Plan.class);
    Progress progress = inlet.progress();
    if (plan.isReadBy(progress)) {
      current = null;
      return JavaSparkContext.fromSparkContext(spark.sparkContext()).emptyRDD();
    }
    IngestTables.requireFits(plan, progress);
    Current read = read(plan);
    Optional<Intake> evolved = read.reading.outgrewSchema() ? intake.evolved() : Optional.empty();
    if (evolved.isPresent()) {
      read.reading.close();
      intake = evolved.get();
      tables.widen(intake.columns());
      read = read(plan);
    }
    current = read;
    return read.repartitioning
        .apply(read.reading.events())
        .map(block -> new GenericInternalRow(new Object[] {block.bytes()}));
  }

  private Current read(Plan plan) {
    int cores = spark.sparkContext().defaultParallelism();
    Repartitioning repartitioning =
        new Repartitioning(
            settings.repartitionBy(),
            Repartitioning.partitions(settings, plan.size(), cores),
            intake.columns(),
            Schemas.record("Event", intake.columns()));
    return new Current(inlet.read(plan, intake, repartitioning), repartitioning);
  }

  @Override
  public void write(Dataset<Row> blocks, String queryId, long batchId) {
    if (current == null) {
      return;
    }
    Reading reading = current.reading;
    Dataset<Row> events =
        PackedRows.frame(
            spark,
            Internals.rows(blocks).map(row -> row.getBinary(0)),
            current.repartitioning.encoding());
    Skew skew = Skew.of(reading.figures(), current.repartitioning.partitions());
    inlet.writeAside(reading);
    tables
        .events()
        .write(
            new Batch(queryId, batchId, events, Batch.Mode.CONTINUE),
            Progresses.toJson(reading.progress()));
    Skew.notes(tables.events().table().notes())
        .write(reading.progress().getCommits(), Json.write(skew));
    inlet.gauges().set("ingest_skew", skew.ratio());
    inlet.finish(reading, batchId);
  }
}
