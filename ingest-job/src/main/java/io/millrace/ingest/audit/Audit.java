package io.millrace.ingest.audit;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.lit;

import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.spark.Internals;
import io.millrace.delta.Table;
import io.millrace.ingest.inlet.InletSettings;
import io.millrace.ingest.inlet.Positions;
import io.millrace.ingest.inlet.SideTables;
import io.millrace.ingest.inlet.Skipped;
import io.millrace.ingest.kafka.Cluster;
import io.millrace.ingest.kafka.RangeReader;
import io.millrace.ingest.progress.Range;
import io.millrace.ingest.progress.Survey;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;

/** Sets Kafka's records against ingest's tables. It only reads, and may run beside the job. */
public final class Audit {
  private Audit() {}

  /**
   * Audits all that a progress covers.
   *
   * @param events the table, and its rows as of that progress; empty for a direct pipeline
   */
  public static Result run(
      SparkSession spark, Pipeline pipeline, Progress progress, Optional<Events> events) {
    Map<String, Long> read = Progresses.offsets(progress);
    Table rejects = Table.of(spark, pipeline, SideTables.REJECTS);
    Dataset<Row> committedRejects =
        rejects
            .read()
            .where(coalesce(Positions.REJECTS.before(read), lit(false)))
            .select(Positions.REJECTS.columns());
    Offsets stored =
        offsets(
            events
                .map(
                    table ->
                        table.rows().select(Positions.EVENTS.columns()).union(committedRejects))
                .orElse(committedRejects));
    List<Skipped> skipped =
        Skipped.readAll(Table.of(spark, pipeline, Skipped.TABLE)).stream()
            .filter(range -> range.firstOffset() < read.getOrDefault(range.name(), 0L))
            .toList();
    Survey survey;
    Offsets kafka;
    try (Cluster cluster = new Cluster(pipeline, InletSettings.of(pipeline).subscription())) {
      survey = cluster.survey();
      kafka = inKafka(spark, cluster.reader(), survey, progress);
    }

    List<PartitionAudit> audits = new ArrayList<>();
    for (PartitionProgress part : progress.getPartitions()) {
      String name = Progresses.name(part);
      audits.add(
          new PartitionAudit(
              part,
              kafka.seen(name),
              stored.seen(name),
              stored.doubled(name),
              skipped.stream().filter(range -> range.name().equals(name)).toList(),
              events.isPresent()));
    }
    long lacking = audits.stream().mapToLong(PartitionAudit::lacking).sum();
    long expired =
        skipped.stream()
            .filter(range -> range.reason().equals(Skipped.EXPIRED_EVENTS))
            .mapToLong(Skipped::records)
            .sum();
    boolean deleted =
        lacking > 0
            && events.isPresent()
            && lacking <= events.get().table().rowsDeleted() - expired;
    Finding.Verdict verdict = deleted ? Finding.Verdict.DELETED : Finding.Verdict.MISSING;
    List<Finding> findings =
        Stream.concat(
                audits.stream().flatMap(audit -> audit.findings(verdict).stream()),
                survey.losses(progress).stream()
                    .map(
                        loss ->
                            new Finding(
                                Finding.Verdict.MISSING,
                                loss.description() + ". " + SideTables.REMEDY)))
            .toList();
    return new Result(progress, findings);
  }

  /** The findings, and the progress up to which they hold. */
  public record Result(Progress progress, List<Finding> findings) {}

  /** The {@code events} table at one version. */
  public record Events(Table table, long version) {

    Dataset<Row> rows() {
      return table.read(version);
    }
  }

  private static Offsets offsets(Dataset<Row> positions) {
    return merge(
        Internals.rows(positions).mapPartitions(rows -> List.of(offsets(rows)).iterator()));
  }

  private static Offsets offsets(Iterator<InternalRow> positions) {
    Offsets offsets = new Offsets();
    UTF8String topic = UTF8String.EMPTY_UTF8;
    int partition = -1;
    String name = "";
    while (positions.hasNext()) {
      InternalRow row = positions.next();
      if (row.getInt(1) != partition || !topic.equals(row.getUTF8String(0))) {
        topic = row.getUTF8String(0).copy();
        partition = row.getInt(1);
        name = Progresses.name(topic.toString(), partition);
      }
      offsets.add(name, row.getLong(2));
    }
    return offsets;
  }

  private static Offsets inKafka(
      SparkSession spark, RangeReader reader, Survey survey, Progress progress) {
    List<Range> ranges = new ArrayList<>();
    for (PartitionProgress part : survey.knownTo(progress)) {
      survey
          .find(part)
          .map(
              extent ->
                  new Range(
                      part.getTopic(),
                      part.getPartition(),
                      Math.max(part.getStartOffset(), extent.earliest()),
                      Math.min(part.getOffset(), extent.stable()),
                      extent.end()))
          .ifPresent(ranges::add);
    }

    return merge(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(ranges, Math.max(1, ranges.size()))
            .map(
                range -> {
                  Offsets offsets = new Offsets();
                  String name = range.name();
                  RangeReader.Cursor cursor = reader.open();
                  for (cursor.seek(range); cursor.hasMore(); ) {
                    cursor.poll().forEach(record -> offsets.add(name, record.offset()));
                  }
                  return offsets;
                }));
  }

  private static Offsets merge(JavaRDD<Offsets> parts) {
    return parts.fold(new Offsets(), Offsets::merge);
  }
}
