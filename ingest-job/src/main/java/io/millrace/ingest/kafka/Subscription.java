package io.millrace.ingest.kafka;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The topics that a pipeline reads: those named, and those that match the pattern. */
public record Subscription(List<String> topics, @Nullable Pattern pattern)
    implements Predicate<String> {
  @Override
  public boolean test(String topic) {
    return topics.contains(topic) || (pattern != null && pattern.matcher(topic).matches());
  }

  @Override
  public String toString() {
    return pattern == null ? "topic " + String.join(", ", topics) : "topic that matches " + pattern;
  }
}
