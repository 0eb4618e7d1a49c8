package io.millrace.aggregate.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Plugins;
import io.millrace.common.settings.Settings;
import io.millrace.common.sink.Sink;
import java.util.List;

/** One entry of an aggregation's {@code sinks}. */
public record SinkSettings(String type, Config block) {
  public static final String DELTA = "delta";
  public static final String CONSOLE = "console";
  public static final String KAFKA = "kafka";

  /** How the Kafka sink writes a result. */
  public enum Format {
    JSON,
    AVRO
  }

  static List<SinkSettings> of(Config aggregation, String prefix) {
    ConfigValue given = aggregation.getValue("sinks");
    List<ConfigValue> entries = given instanceof ConfigList list ? list : List.of(given);
    if (entries.isEmpty()) {
      throw new SettingsException(prefix + "sinks is empty, so the results would go nowhere.");
    }
    return entries.stream().map(entry -> parse(entry, prefix + "sinks.")).toList();
  }

  public Format format() {
    return Settings.choice(block, "sinks.", "format", Format.class);
  }

  private static SinkSettings parse(ConfigValue entry, String prefix) {
    Config block = entry instanceof ConfigObject object ? object.toConfig() : entry.atKey("type");
    Settings.require(block, prefix, "type");
    String type = block.getString("type");
    switch (type) {
      case DELTA, CONSOLE -> Settings.rejectUnknown(block, block.withOnlyPath("type"), prefix);
      case KAFKA -> {
        Config reference = Settings.reference("millrace-kafka-sink");
        Settings.rejectUnknown(block, reference, prefix);
        Settings.require(block, prefix, "topic");
        block = block.withFallback(reference);
        Settings.choice(block, prefix, "format", Format.class);
      }
      default -> {
        if (!type.contains(".")) {
          throw new SettingsException(
              prefix
                  + "type = "
                  + type
                  + " is unknown. "
                  + Settings.suggest(type, List.of(DELTA, CONSOLE, KAFKA)));
        }
        Plugins.find(type, Sink.class);
      }
    }
    return new SinkSettings(type, block);
  }
}
