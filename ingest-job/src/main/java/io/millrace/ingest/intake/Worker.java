package io.millrace.ingest.intake;

import io.millrace.common.EventColumns;
import io.millrace.common.avro.Extras;
import io.millrace.common.avro.MalformedData;
import io.millrace.common.settings.Secrets;
import io.millrace.ingest.decode.Reason;
import io.millrace.ingest.decode.Rejection;
import io.millrace.ingest.decode.ValueDecoder;
import io.millrace.ingest.shape.Shaping;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Gives the records of one thread their fates. Its answers hold until the next record. */
public final class Worker {
  private static final int LONGEST_DETAIL = 1_000;

  private static final int KEY = EventColumns.SCHEMA.fieldIndex(EventColumns.KEY);
  private static final int TIME = EventColumns.SCHEMA.fieldIndex(EventColumns.TIME);
  private static final int TOPIC = EventColumns.SCHEMA.fieldIndex(EventColumns.TOPIC);
  private static final int PARTITION = EventColumns.SCHEMA.fieldIndex(EventColumns.PARTITION);
  private static final int OFFSET = EventColumns.SCHEMA.fieldIndex(EventColumns.OFFSET);
  private static final int DELETED = EventColumns.SCHEMA.fieldIndex(EventColumns.DELETED);
  private static final int REPLAYED = EventColumns.SCHEMA.fieldIndex(EventColumns.REPLAYED);
  private static final int EXTRA = EventColumns.SCHEMA.fieldIndex(EventColumns.EXTRA);

  private final ValueDecoder decoder;
  private final Extras extras;
  private final KeySource keySource;
  private final Stamp<UTF8String> key;
  private final Stamp<Long> time;
  private final List<Predicate<InternalRow>> stages;
  private final int stagesBeforeKey;
  private final int stagesBeforeTime;
  private final boolean endsInStep;

  private final @Nullable Object[] values;
  private final InternalRow row;

  /** Where the EventColumns start. */
  private final int base;

  private String topic = "";
  private UTF8String topicText = UTF8String.EMPTY_UTF8;
  private Reason reason = Reason.MALFORMED;
  private String detail = "";

  Worker(ValueDecoder decoder, Extras extras, KeySource key, TimeSource time, Shaping shaping) {
    StructType columns = shaping.columns();
    this.decoder = decoder;
    this.extras = extras;
    this.keySource = key;
    this.key = key.open(columns);
    this.time = time.open(columns);
    stages = shaping.open();
    stagesBeforeKey = shaping.stagesBefore(List.of(EventColumns.KEY));
    stagesBeforeTime = shaping.stagesBefore(List.of(EventColumns.TIME));
    endsInStep = shaping.endsInStep();
    values = new Object[columns.size()];
    row = new GenericInternalRow(values);
    base = columns.size() - EventColumns.SCHEMA.size();
  }

  /** Throws only for what is not the record's fault, such as an outage of the registry. */
  public Fate accept(ConsumerRecord<byte[], byte[]> record) {
    extras.truncate(0);
    try {
      place(record);
      return record.value() == null ? tombstone(record) : event(record);
    } catch (Rejection e) {
      return reject(e.reason(), e);
    } catch (MalformedData e) {
      return reject(Reason.MALFORMED, e);
    }
  }

  /** After an event: its row, laid out as {@link Intake#columns()}. The caller may update it. */
  public InternalRow row() {
    return row;
  }

  /** After an event: its time in microseconds. */
  public long time() {
    return (Long) Objects.requireNonNull(values[base + TIME]);
  }

  /** After an event: whether it has fields that the schema lacks, and that went to _extra. */
  public boolean outgrewSchema() {
    return extras.size() > 0;
  }

  /** After a reject: a short code. */
  public String reason() {
    return reason.code();
  }

  /** After a reject: what was wrong. */
  public String detail() {
    return detail;
  }

  private void place(ConsumerRecord<byte[], byte[]> record) {
    if (!record.topic().equals(topic)) {
      topic = record.topic();
      topicText = UTF8String.fromString(topic);
    }
    values[base + TOPIC] = topicText;
    values[base + PARTITION] = record.partition();
    values[base + OFFSET] = record.offset();
    values[base + DELETED] = record.value() == null;
    values[base + REPLAYED] = false;
  }

  private Fate tombstone(ConsumerRecord<byte[], byte[]> record) {
    Arrays.fill(values, 0, base, null);
    values[base + KEY] = keySource.ofKafka(record);
    values[base + TIME] = TimeSource.ofKafka(record);
    values[base + EXTRA] = null;
    return Fate.EVENT;
  }

  private Fate event(ConsumerRecord<byte[], byte[]> record) {
    decoder.decode(record, values);
    values[base + EXTRA] = extras.toJson();
    values[base + KEY] = null;
    values[base + TIME] = null;
    for (int i = 0; i < stages.size(); i++) {
      if (i == stagesBeforeKey) {
        values[base + KEY] = stampOrNull(key, record);
      }
      if (i == stagesBeforeTime) {
        values[base + TIME] = stampOrNull(time, record);
      }
      if (!stages.get(i).test(row)) {
        return Fate.FILTERED;
      }
    }
    if (endsInStep || values[base + KEY] == null) {
      values[base + KEY] = key.read(record, row);
    }
    if (endsInStep || values[base + TIME] == null) {
      values[base + TIME] = time.read(record, row);
    }
    return Fate.EVENT;
  }

  /** A record that is about to be filtered needs no key and no time. */
  private @Nullable Object stampOrNull(Stamp<?> stamp, ConsumerRecord<byte[], byte[]> record) {
    try {
      return stamp.read(record, row);
    } catch (Rejection rejectedAfterShaping) {
      return null;
    }
  }

  private Fate reject(Reason why, RuntimeException problem) {
    reason = why;
    detail =
        StringUtils.abbreviate(
            Secrets.redact(String.valueOf(problem.getMessage())), LONGEST_DETAIL);
    return Fate.REJECT;
  }
}
