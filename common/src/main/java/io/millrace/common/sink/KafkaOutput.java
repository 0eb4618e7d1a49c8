package io.millrace.common.sink;

import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;

import io.millrace.common.settings.Settings;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Sends rows to Kafka, at least once, each task's rows in their order. */
public final class KafkaOutput {
  private KafkaOutput() {}

  /** The rows have the columns {@code key}, {@code value} and {@code headers}. */
  public static void send(Dataset<Row> rows, Map<String, String> client, String topic) {
    Map<String, String> options = new HashMap<>();
    Map<String, String> settings = Settings.flatten(Settings.reference("millrace-kafka-output"));
    settings.putAll(client);
    settings.forEach((key, value) -> options.put("kafka." + key, value));
    rows.write().format("kafka").options(options).option("topic", topic).save();
  }

  /** An element of {@code headers} that holds a value as text. */
  public static Column header(String name, Column value) {
    return struct(lit(name).as("key"), value.cast("string").cast("binary").as("value"));
  }
}
