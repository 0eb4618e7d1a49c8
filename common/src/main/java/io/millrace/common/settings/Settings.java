package io.millrace.common.settings;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import io.millrace.common.SettingsException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * Reads and checks blocks of settings. A {@code prefix} is the block's path with its final dot, for
 * messages.
 */
public final class Settings {
  private static final Config REFERENCE =
      ConfigFactory.parseResources(Settings.class.getClassLoader(), "reference.conf").resolve();

  private Settings() {}

  /** A block of the modules' {@code reference.conf}: the keys that exist, with their defaults. */
  public static Config reference(String path) {
    return REFERENCE.getConfig(path);
  }

  /** Refuses a key of this block that the reference lacks. It does not look into inner blocks. */
  public static void rejectUnknown(Config given, Config reference, String prefix) {
    for (String key : new TreeSet<>(given.root().keySet())) {
      if (!reference.root().containsKey(key)) {
        throw new SettingsException(
            "Unknown setting " + prefix + key + ". " + suggest(key, reference.root().keySet()));
      }
    }
  }

  /** A sentence that offers the nearest of the names, or all of them if none is near. */
  public static String suggest(String wrong, Collection<String> names) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return names.stream()
        .min(comparingInt(name -> distance.apply(lower(wrong), lower(name))))
        .filter(name -> distance.apply(lower(wrong), lower(name)) <= 1 + name.length() / 3)
        .map(name -> "Did you mean " + name + "?")
        .orElse("There are: " + String.join(", ", new TreeSet<>(names)) + ".");
  }

  public static void require(Config block, String prefix, String key) {
    if (!block.hasPath(key)) {
      throw new SettingsException("The setting " + prefix + key + " is missing.");
    }
  }

  public static long positive(Config block, String prefix, String key) {
    long value = block.getLong(key);
    if (value < 1) {
      throw new SettingsException(prefix + key + " = " + value + ": it must be at least 1.");
    }
    return value;
  }

  /** A positive number that may be left out. */
  public static Optional<Integer> count(Config block, String prefix, String key) {
    return optional(block, key, Config::getInt).filter(count -> positive(block, prefix, key) > 0);
  }

  /** A duration that is not negative. A bare number other than 0 is refused: it has no unit. */
  public static Duration span(Config block, String prefix, String key) {
    Duration span = block.getDuration(key);
    String text = block.getString(key);
    if (span.isNegative() || (!span.isZero() && text.matches("[\\d.\\s]+"))) {
      throw new SettingsException(
          prefix + key + " = " + text + ": give a length of time, such as 30s, 5m or 2h.");
    }
    return span;
  }

  public static <T> Optional<T> optional(
      Config block, String key, BiFunction<Config, String, T> getter) {
    return block.hasPath(key) ? Optional.of(getter.apply(block, key)) : Optional.empty();
  }

  /** A list of texts, where one text may stand for a list of one. */
  public static List<String> strings(Config block, String key) {
    return block.getValue(key).valueType() == ConfigValueType.LIST
        ? List.copyOf(block.getStringList(key))
        : List.of(block.getString(key));
  }

  /** The constant whose name, in lower case and with dashes, the setting gives. */
  public static <E extends Enum<E>> E choice(
      Config block, String prefix, String key, Class<E> choices) {
    require(block, prefix, key);
    String value = block.getString(key);
    Map<String, E> byName = new TreeMap<>();
    Arrays.stream(choices.getEnumConstants())
        .forEach(choice -> byName.put(lower(choice.name()).replace('_', '-'), choice));
    E chosen = byName.get(lower(value));
    if (chosen == null) {
      throw new SettingsException(
          prefix + key + " = " + value + " is unknown. " + suggest(value, byName.keySet()));
    }
    return chosen;
  }

  /** A block as properties with dotted names, the way Kafka, Spark and Delta take them. */
  public static Map<String, String> flatten(Config block) {
    Map<String, String> properties = new TreeMap<>();
    for (Map.Entry<String, ConfigValue> entry : block.entrySet()) {
      properties.put(
          String.join(".", ConfigUtil.splitPath(entry.getKey())), text(entry.getValue()));
    }
    return properties;
  }

  private static String text(ConfigValue value) {
    return value instanceof ConfigList list
        ? list.stream().map(Settings::text).collect(joining(","))
        : value.atKey("value").getString("value");
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
