package io.millrace.ingest.kafka;

import static java.util.stream.Collectors.toMap;

import io.millrace.common.Micros;
import io.millrace.common.Refusal;
import io.millrace.common.SettingsException;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.settings.Settings;
import io.millrace.ingest.progress.Extent;
import io.millrace.ingest.progress.Range;
import io.millrace.ingest.progress.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's connection to Kafka. */
public final class Cluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  private final Map<String, String> client;
  private final Subscription subscription;
  private final Admin admin;
  private final AtomicBoolean warnedOfGroup = new AtomicBoolean();
  private CompletableFuture<Boolean> announced = CompletableFuture.completedFuture(true);

  public Cluster(Pipeline pipeline, Subscription subscription) {
    this.client = clientSettings(pipeline);
    this.subscription = subscription;
    try {
      this.admin = Admin.create(new HashMap<>(client));
    } catch (KafkaException e) {
      throw new SettingsException("kafka: " + ExceptionUtils.getRootCause(e).getMessage(), e);
    }
  }

  private static Map<String, String> clientSettings(Pipeline pipeline) {
    Map<String, String> settings = Settings.flatten(Settings.reference("millrace-kafka"));
    settings.put("group.id", "millrace-" + pipeline.name());
    settings.putAll(pipeline.kafka());
    if (!settings.containsKey("bootstrap.servers")) {
      throw new SettingsException(
          "kafka.bootstrap.servers is missing. Only the `millrace` command has a broker of its own.");
    }
    return settings;
  }

  /** For the tasks. */
  public RangeReader reader() {
    return new RangeReader(client);
  }

  public Survey survey() {
    long now = Micros.now();
    List<String> names = get(admin.listTopics().names()).stream().filter(subscription).toList();
    Collection<TopicDescription> topics = get(admin.describeTopics(names).allTopicNames()).values();
    List<TopicPartition> all = new ArrayList<>();
    topics.forEach(
        topic ->
            topic
                .partitions()
                .forEach(p -> all.add(new TopicPartition(topic.name(), p.partition()))));
    ListOffsetsResult earliest = offsets(all, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
    ListOffsetsResult stable = offsets(all, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    ListOffsetsResult end = offsets(all, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    Map<String, String> ids =
        topics.stream().collect(toMap(TopicDescription::name, topic -> topic.topicId().toString()));
    List<Extent> extents = new ArrayList<>();
    for (TopicPartition partition : all) {
      long stableOffset = get(stable.partitionResult(partition)).offset();
      extents.add(
          new Extent(
              partition.topic(),
              Objects.requireNonNull(ids.get(partition.topic())),
              partition.partition(),
              get(earliest.partitionResult(partition)).offset(),
              stableOffset,
              Math.max(stableOffset, get(end.partitionResult(partition)).offset())));
    }
    return new Survey(now, subscription, extents);
  }

  /** The first offset whose Kafka timestamp is at or after the time. */
  long offsetAt(Extent extent, long millis) {
    TopicPartition partition = new TopicPartition(extent.topic(), extent.partition());
    ListOffsetsResult found =
        offsets(List.of(partition), OffsetSpec.forTimestamp(millis), IsolationLevel.READ_COMMITTED);
    long offset = get(found.partitionResult(partition)).offset();
    return offset < 0 ? extent.stable() : offset;
  }

  /** Commits offsets to the consumer group, only so that lag tools see the job. */
  public void announce(List<PartitionProgress> partitions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    partitions.forEach(
        part ->
            offsets.put(
                new TopicPartition(Range.topicName(part.getTopic()), part.getPartition()),
                new OffsetAndMetadata(part.getOffset())));
    String group = client.get("group.id");
    announced =
        admin
            .alterConsumerGroupOffsets(group, offsets)
            .all()
            .toCompletionStage()
            .handle(
                (done, failure) -> {
                  if (failure != null && !warnedOfGroup.getAndSet(true)) {
                    LOG.warn(
                        "Lag tools will not see the group {}: {}", group, failure.getMessage());
                  }
                  return true;
                })
            .toCompletableFuture();
  }

  /** Whether a failure of this class may pass by itself. */
  public static boolean isOutage(Refusal failure) {
    return failure.getCause() instanceof RetriableException;
  }

  @Override
  public void close() {
    // A closing client makes no further calls, and a commit takes two.
    new CompletableFuture<Boolean>()
        .completeOnTimeout(false, 3, TimeUnit.SECONDS)
        .acceptEither(announced, done -> {})
        .join();
    admin.close(Duration.ZERO);
    reader().closeIdle();
  }

  private ListOffsetsResult offsets(
      List<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
    return admin.listOffsets(
        partitions.stream().collect(toMap(partition -> partition, partition -> spec)),
        new ListOffsetsOptions(isolation));
  }

  private <T> T get(KafkaFuture<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new Refusal(
          "Kafka at %s did not answer: %s Check that it runs, and the `kafka` settings."
              .formatted(client.get("bootstrap.servers"), cause.getMessage()),
          cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
