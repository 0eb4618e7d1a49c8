package io.millrace.ingest;

import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.unix_micros;
import static org.apache.spark.sql.functions.unix_millis;

import io.millrace.common.EventColumns;
import io.millrace.common.Micros;
import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import io.millrace.common.spark.Internals;
import io.millrace.common.storage.Json;
import io.millrace.ingest.inlet.Positions;
import io.millrace.ingest.intake.Fate;
import io.millrace.ingest.intake.Intake;
import io.millrace.ingest.intake.Worker;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Tries the rejects again. Those that pass are committed to {@code events} first, and taken out of
 * {@code rejects} after; the commit's note makes the next start finish that if a crash comes in
 * between. They change the counts, but neither offsets nor the frontier.
 */
public final class Replay {
  /**
   * What a replay did.
   *
   * @param earliest the least event time of those that moved
   */
  public record Summary(long moved, long left, long earliest) {
    static Summary parse(String json) {
      return Json.read(json, Summary.class);
    }
  }

  private Replay() {}

  static Summary run(SparkSession spark, Intake intake, IngestTables tables, Progress before) {
    Dataset<Row> rejects =
        tables
            .side()
            .rejects()
            .read()
            .where(Positions.REJECTS.before(Progresses.offsets(before)))
            .withColumn("timestamp", unix_millis(col("timestamp")));
    long tried = rejects.count();
    Dataset<Row> passed =
        Internals.frame(
                spark,
                rejects.javaRDD().mapPartitions(rows -> retry(rows, intake)),
                intake.columns())
            .persist();
    try {
      List<Row> found =
          passed
              .groupBy(EventColumns.TOPIC, EventColumns.PARTITION)
              .agg(count("*"), unix_micros(min(EventColumns.TIME)))
              .collectAsList();
      Map<String, Long> counts =
          found.stream()
              .collect(
                  toMap(
                      row -> Progresses.name(row.getString(0), row.getInt(1)),
                      row -> row.getLong(2)));
      long moved = counts.values().stream().mapToLong(count -> count).sum();
      if (moved > 0) {
        Progress after = Progress.newBuilder(before).setReplayed(moved).build();
        for (PartitionProgress part : after.getPartitions()) {
          long own = counts.getOrDefault(Progresses.name(part), 0L);
          part.setEvents(part.getEvents() + own);
          part.setRejects(part.getRejects() - own);
        }
        tables.commitReplayed(passed, after);
      }
      long earliest = found.stream().mapToLong(row -> row.getLong(3)).min().orElse(Micros.NEVER);
      return new Summary(moved, tried - moved, earliest);
    } finally {
      passed.unpersist();
    }
  }

  private static Iterator<InternalRow> retry(Iterator<Row> rejects, Intake intake) {
    Worker worker = intake.open();
    int replayed = intake.columns().fieldIndex(EventColumns.REPLAYED);
    return IteratorUtils.transformedIterator(
        IteratorUtils.filteredIterator(
            rejects, reject -> worker.accept(record(reject)) == Fate.EVENT),
        reject -> {
          InternalRow event = worker.row().copy();
          event.update(replayed, true);
          return event;
        });
  }

  private static ConsumerRecord<byte[], byte[]> record(Row reject) {
    RecordHeaders headers = new RecordHeaders();
    for (Row header : reject.<Row>getList(reject.fieldIndex("headers"))) {
      headers.add(header.getString(0), header.<byte[]>getAs(1));
    }
    return new ConsumerRecord<>(
        reject.<String>getAs("topic"),
        reject.<Integer>getAs("partition"),
        reject.<Long>getAs("offset"),
        reject.<Long>getAs("timestamp"),
        TimestampType.CREATE_TIME,
        ConsumerRecord.NULL_SIZE,
        ConsumerRecord.NULL_SIZE,
        reject.<byte[]>getAs("key"),
        reject.<byte[]>getAs("value"),
        headers,
        Optional.empty());
  }
}
