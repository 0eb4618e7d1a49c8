package io.millrace.ingest.inlet;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;

import io.millrace.common.Progresses;
import io.millrace.common.avro.Schemas;
import io.millrace.common.job.QueryHome;
import io.millrace.common.schema.Progress;
import io.millrace.common.schema.Reject;
import io.millrace.common.settings.Pipeline;
import io.millrace.delta.DeltaSink;
import io.millrace.delta.Table;
import io.millrace.delta.TableSpec;
import io.millrace.delta.Upkeep;
import io.millrace.ingest.progress.RangeReport;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The tables {@code rejects} and {@code skipped}.
 *
 * <p>A batch writes them before it commits its progress. If it crashes in between, its rows are
 * taken out again at the next start. The retry is thus free to judge a record differently, as it
 * may after a change of schema, and the record still ends up in exactly one place.
 */
public final class SideTables implements AutoCloseable {
  public static final String REJECTS = "rejects";
  public static final String REMEDY = "`millrace recover` shows what going on would mean.";

  private static final String RESHAPE =
      "Start anew on another storage. For a column, you can also give the new type to a new field, or pin the stored columns with source.schema.";

  private static final StructType REJECT_COLUMNS = Schemas.columns(Reject.getClassSchema());

  private final SparkSession spark;
  private final Pipeline pipeline;
  private final QueryHome home;
  private final String remedy;
  private final DeltaSink rejects;

  /** Most pipelines skip nothing, so the table is made when it is first needed. */
  private @Nullable DeltaSink skipped;

  /** The remedy is the sentence that ends a refusal. */
  public SideTables(SparkSession spark, Pipeline pipeline, QueryHome home, String remedy) {
    check(spark, pipeline, home, remedy);
    this.spark = spark;
    this.pipeline = pipeline;
    this.home = home;
    this.remedy = remedy;
    this.rejects = open(REJECTS, REJECT_COLUMNS);
  }

  /** Runs the guards, and writes nothing. */
  public static void check(SparkSession spark, Pipeline pipeline, QueryHome home, String remedy) {
    Map.of(REJECTS, REJECT_COLUMNS, Skipped.TABLE, Skipped.COLUMNS)
        .forEach(
            (name, columns) ->
                DeltaSink.check(
                    spark,
                    TableSpec.of(pipeline, name),
                    columns,
                    home.checkpoint(),
                    options(home, remedy)));
  }

  public static DeltaSink.Options options(QueryHome home, String remedy) {
    return new DeltaSink.Options(home.queryName(), List.of(), remedy, Optional.of(RESHAPE));
  }

  public Table rejects() {
    return rejects.table();
  }

  public Table skipped() {
    return Table.of(spark, pipeline, Skipped.TABLE);
  }

  /** Removes the rows of a batch that never committed, if there was one. */
  public void takeBackUncommitted(Progress progress) {
    if (isAhead(rejects(), progress) || isAhead(skipped(), progress)) {
      trim(progress);
    }
  }

  /** Removes what lies at or past the progress's offsets, and so will be read again. */
  private void trim(Progress progress) {
    Map<String, Long> offsets = Progresses.offsets(progress);
    rejects().delete(not(Positions.REJECTS.before(offsets)));
    if (skipped().exists()) {
      skippedSink()
          .table()
          .delete(
              not(Positions.SKIPPED.before(offsets)).and(col("reason").equalTo(Skipped.FILTERED)));
    }
  }

  void write(Reading reading) {
    String note = Long.toString(reading.progress().getCommits());
    if (reading.count(RangeReport::rejects) > 0) {
      rejects.append(RawRecords.frame(spark, reading.lane(Lane.REJECTS).coalesce(1)), note);
    }
    append(
        reading.reports().stream()
            .filter(report -> report.filtered() > 0)
            .map(
                report ->
                    new Skipped(
                        report.range().topic(),
                        report.range().partition(),
                        report.range().from(),
                        report.range().until() - 1,
                        report.filtered(),
                        Skipped.FILTERED))
            .toList(),
        note);
  }

  /** Expires the rejects, if the pipeline has a retention, and says what was done. */
  public Optional<String> expire() {
    return expiry().map(Expiry::rejects);
  }

  public Optional<Expiry> expiry() {
    return pipeline.retention().map(retention -> new Expiry(this, Instant.now().minus(retention)));
  }

  /** Expires, compacts and vacuums both tables, and says what was done. */
  public String maintain() {
    return Stream.concat(
            expire().stream(),
            Stream.of(rejects(), skipped()).filter(Table::exists).map(Upkeep::maintain))
        .collect(Collectors.joining("\n"));
  }

  /** Records ranges that belong to no batch. */
  public void record(List<Skipped> ranges) {
    append(ranges, null);
  }

  @Override
  public void close() {
    rejects.close();
    if (skipped != null) {
      skipped.close();
    }
  }

  private void append(List<Skipped> ranges, @Nullable String note) {
    if (!ranges.isEmpty()) {
      skippedSink()
          .append(
              spark
                  .createDataFrame(ranges.stream().map(Skipped::toRow).toList(), Skipped.COLUMNS)
                  .coalesce(1),
              note);
    }
  }

  private static boolean isAhead(Table table, Progress progress) {
    return table
        .note()
        .filter(commits -> Long.parseLong(commits) > progress.getCommits())
        .isPresent();
  }

  private DeltaSink skippedSink() {
    if (skipped == null) {
      skipped = open(Skipped.TABLE, Skipped.COLUMNS);
    }
    return skipped;
  }

  private DeltaSink open(String name, StructType columns) {
    return DeltaSink.open(
        spark, TableSpec.of(pipeline, name), columns, home.checkpoint(), options(home, remedy));
  }
}
