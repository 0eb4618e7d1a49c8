package io.millrace.ingest.progress;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** What Kafka held of the pipeline's topics at one moment, set against what has been read. */
public final class Survey {
  private final long checkedAt;
  private final Predicate<String> subscribed;
  private final Map<String, Extent> extents;

  /** Records that Kafka no longer has as the pipeline knew them. */
  public record Loss(PartitionProgress partition, Kind kind, String description) {
    /** How they were lost. */
    public enum Kind {
      /** Retention removed records that were not read yet. */
      GAP,
      /** The topic is gone, was made again, or lost records at its end. */
      NEW_LOG
    }
  }

  public Survey(long checkedAt, Predicate<String> subscribed, List<Extent> extents) {
    this.checkedAt = checkedAt;
    this.subscribed = subscribed;
    this.extents = extents.stream().collect(toMap(Survey::key, extent -> extent));
  }

  public long checkedAt() {
    return checkedAt;
  }

  public List<Extent> extents() {
    return List.copyOf(extents.values());
  }

  /** Those of the topics that Kafka does not have. */
  public List<String> missing(List<String> topics) {
    return topics.stream().filter(topic -> !extents.containsKey(topic + "/0")).toList();
  }

  /** The progress's partitions that the pipeline still reads. */
  public List<PartitionProgress> knownTo(Progress progress) {
    return progress.getPartitions().stream()
        .filter(part -> !part.getRetired() && subscribed.test(Range.topicName(part.getTopic())))
        .toList();
  }

  List<Extent> unknownTo(Progress progress) {
    Set<String> known = knownTo(progress).stream().map(Survey::key).collect(toSet());
    return extents.values().stream().filter(extent -> !known.contains(key(extent))).toList();
  }

  public Optional<Extent> find(PartitionProgress partition) {
    return Optional.ofNullable(extents.get(key(partition)))
        .filter(extent -> extent.topicId().equals(partition.getTopicId()));
  }

  Extent extent(PartitionProgress partition) {
    return Objects.requireNonNull(extents.get(key(partition)));
  }

  public List<Loss> losses(Progress progress) {
    List<Loss> losses = new ArrayList<>();
    for (PartitionProgress part : knownTo(progress)) {
      Extent extent = extents.get(key(part));
      String name = Progresses.name(part);
      if (extent == null || !extent.topicId().equals(part.getTopicId())) {
        String now = extent == null ? "is gone" : "now has the id " + extent.topicId();
        losses.add(
            new Loss(
                part,
                Loss.Kind.NEW_LOG,
                "%s was read up to offset %d under the topic id %s, but %s: the topic was deleted"
                    .formatted(name, part.getOffset(), part.getTopicId(), now)));
      } else if (extent.end() < part.getOffset()) {
        losses.add(
            new Loss(
                part,
                Loss.Kind.NEW_LOG,
                "%s was read up to offset %d, but now ends at %d: Kafka truncated it"
                    .formatted(name, part.getOffset(), extent.end())));
      } else if (extent.earliest() > part.getOffset()) {
        losses.add(
            new Loss(
                part,
                Loss.Kind.GAP,
                "%s lost offsets %d to %d before they were read"
                    .formatted(name, part.getOffset(), extent.earliest() - 1)));
      }
    }
    return losses;
  }

  private static String key(Extent extent) {
    return extent.topic() + "/" + extent.partition();
  }

  private static String key(PartitionProgress partition) {
    return Range.topicName(partition.getTopic()) + "/" + partition.getPartition();
  }
}
