package io.millrace.ingest.intake;

import com.typesafe.config.Config;
import io.millrace.common.KeyReader;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Settings;
import io.millrace.ingest.decode.Reason;
import io.millrace.ingest.decode.Rejection;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Where an event's key comes from.
 *
 * @param paths the fields; none for the Kafka key
 */
record KeySource(List<String> paths, KafkaKeyFormat format) implements Serializable {
  private static final String KAFKA = "_kafka_key";

  enum KafkaKeyFormat {
    TEXT,
    HEX
  }

  static KeySource of(Config source) {
    Settings.require(source, "source.", "key");
    List<String> paths = Settings.strings(source, "key");
    if (paths.isEmpty() || (paths.size() > 1 && paths.contains(KAFKA))) {
      throw new SettingsException(
          "source.key = " + paths + ": give one or more fields, or " + KAFKA + " alone.");
    }
    return new KeySource(
        paths.contains(KAFKA) ? List.of() : paths,
        Settings.choice(source, "source.", "kafka-key-format", KafkaKeyFormat.class));
  }

  Stamp<UTF8String> open(StructType columns) {
    if (paths.isEmpty()) {
      return (record, row) -> ofKafka(record);
    }
    KeyReader reader = KeyReader.of(columns, paths);
    return (record, row) -> {
      UTF8String key = reader.read(row);
      if (key == null) {
        throw new Rejection(Reason.MISSING_KEY, "the key field " + paths.get(0) + " is null");
      }
      return key;
    };
  }

  UTF8String ofKafka(ConsumerRecord<byte[], byte[]> record) {
    if (record.key() == null) {
      throw new Rejection(Reason.MISSING_KEY, "the record has no Kafka key");
    }
    if (format == KafkaKeyFormat.HEX) {
      return UTF8String.fromString(HexFormat.of().formatHex(record.key()));
    }
    UTF8String key = UTF8String.fromBytes(record.key());
    if (!key.isValid()) {
      throw new Rejection(
          Reason.BAD_KEY, "the Kafka key is not UTF-8: set source.kafka-key-format = hex");
    }
    return key;
  }
}
