package io.millrace.ingest.inlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.common.EventColumns;
import io.millrace.common.spark.Block;
import io.millrace.common.spark.Packer;
import io.millrace.common.storage.Json;
import io.millrace.ingest.intake.Intake;
import io.millrace.ingest.intake.Worker;
import io.millrace.ingest.kafka.RangeReader;
import io.millrace.ingest.progress.Range;
import io.millrace.ingest.progress.RangeReport;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Queue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Reads a task's ranges once, and gives out blocks as they fill. */
final class ReadTask implements Iterator<Tuple2<Lane, Block>> {
  private final Queue<Range> ranges;
  private final RangeReader.Cursor cursor;
  private final Worker worker;
  private final Packer events;
  private final RawRecords rejects = new RawRecords(1);
  private final @Nullable RawRecords rekeyed;
  private final int keyColumn;
  private final int topicColumn;
  private final Queue<Tuple2<Lane, Block>> ready = new ArrayDeque<>();

  private RangeReport.@Nullable Builder report;
  private boolean outgrown;

  /** With no partitions for re-keyed records, none are made. */
  ReadTask(List<Range> ranges, RangeReader reader, Intake intake, Packer events, int rekeyParts) {
    this.ranges = new ArrayDeque<>(ranges);
    this.cursor = reader.open();
    this.worker = intake.open();
    this.events = events;
    this.rekeyed = rekeyParts > 0 ? new RawRecords(rekeyParts) : null;
    this.keyColumn = intake.columns().fieldIndex(EventColumns.KEY);
    this.topicColumn = intake.columns().fieldIndex(EventColumns.TOPIC);
  }

  @Override
  public boolean hasNext() {
    while (ready.isEmpty() && !ranges.isEmpty()) {
      readSome(ranges.element());
      long held = events.size() + rejects.size() + (rekeyed == null ? 0 : rekeyed.size());
      if (held >= Packer.FLUSH_BYTES || ranges.isEmpty()) {
        flush();
      }
    }
    return !ready.isEmpty();
  }

  @Override
  public Tuple2<Lane, Block> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.remove();
  }

  private void readSome(Range range) {
    if (report == null) {
      cursor.seek(range);
      report = new RangeReport.Builder(range);
    }
    UTF8String topic = UTF8String.fromString(range.topic());
    for (ConsumerRecord<byte[], byte[]> record : cursor.poll()) {
      take(record, range, topic, report);
    }
    if (!cursor.hasMore()) {
      give(Lane.REPORT, List.of(new Block(-1, 0, Json.write(report.build()).getBytes(UTF_8))));
      report = null;
      ranges.remove();
    }
  }

  private void take(
      ConsumerRecord<byte[], byte[]> record,
      Range range,
      UTF8String topic,
      RangeReport.Builder counts) {
    switch (worker.accept(record)) {
      case EVENT -> {
        InternalRow row = worker.row();
        row.update(topicColumn, topic);
        events.add(row);
        counts.event(worker.time());
        outgrown |= worker.outgrewSchema();
        if (rekeyed != null) {
          rekeyed.add(range.topic(), record, row.getUTF8String(keyColumn).getBytes(), "", "");
        }
      }
      case REJECT -> {
        rejects.add(range.topic(), record, record.key(), worker.reason(), worker.detail());
        counts.reject();
      }
      case FILTERED -> counts.filtered();
    }
  }

  private void flush() {
    give(Lane.EVENTS, events.flush());
    give(Lane.REJECTS, rejects.flush());
    give(Lane.REKEYED, rekeyed == null ? List.of() : rekeyed.flush());
    give(Lane.OUTGROWN, outgrown ? List.of(new Block(-1, 0, new byte[0])) : List.of());
  }

  private void give(Lane lane, List<Block> blocks) {
    blocks.forEach(block -> ready.add(new Tuple2<>(lane, block)));
  }
}
