package io.millrace.ingest.kafka;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueType;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Settings;
import io.millrace.ingest.progress.Extent;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Map;

/** Where a new pipeline begins to read a partition. */
public interface Start {
  Start EARLIEST = (cluster, extent) -> extent.earliest();

  long offset(Cluster cluster, Extent extent);

  static Start of(Config source) {
    if (source.getValue("start").valueType() == ConfigValueType.OBJECT) {
      return at(Settings.flatten(source.getConfig("start")));
    }
    String text = source.getString("start");
    try {
      return switch (text) {
        case "earliest" -> EARLIEST;
        case "latest" -> (cluster, extent) -> extent.stable();
        default -> {
          long millis = OffsetDateTime.parse(text).toInstant().toEpochMilli();
          yield (cluster, extent) -> cluster.offsetAt(extent, millis);
        }
      };
    } catch (DateTimeParseException e) {
      throw new SettingsException(
          "source.start = "
              + text
              + ": give earliest, latest, a time such as \"2026-01-31T00:00:00Z\", or offsets such"
              + " as { clicks { 0 = 1200 } }.",
          e);
    }
  }

  private static Start at(Map<String, String> offsets) {
    offsets.forEach(
        (name, offset) -> {
          if (!name.matches(".+\\.\\d+") || !offset.matches("\\d{1,18}")) {
            throw new SettingsException(
                "source.start." + name + " = " + offset + ": give topic { partition = offset }.");
          }
        });
    return (cluster, extent) -> {
      String name = extent.topic() + "." + extent.partition();
      if (!offsets.containsKey(name)) {
        throw new SettingsException("source.start gives offsets, but none for " + name + ".");
      }
      long offset = Long.parseLong(offsets.get(name));
      if (offset < extent.earliest() || offset > extent.end()) {
        throw new SettingsException(
            "source.start.%s = %d: Kafka has offsets %d to %d."
                .formatted(name, offset, extent.earliest(), extent.end()));
      }
      return offset;
    };
  }
}
