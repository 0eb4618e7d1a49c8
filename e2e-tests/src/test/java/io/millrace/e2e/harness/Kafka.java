package io.millrace.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigUtil;
import io.millrace.cli.EmbeddedBroker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.kafka.KafkaContainer;

/** A test's way to a Kafka cluster. */
public record Kafka(String bootstrapServers, Map<String, String> login) {
  public Kafka(String bootstrapServers) {
    this(bootstrapServers, Map.of());
  }

  /** The one broker of this JVM, which ends with it. Tests that stop a broker start their own. */
  public static Kafka shared() {
    return Shared.KAFKA;
  }

  public static Kafka of(EmbeddedBroker broker) {
    return new Kafka(broker.bootstrapServers());
  }

  /** The lines of a pipeline file that point at this cluster. */
  public String setting() {
    return settings(Map.of()).entrySet().stream()
        .map(
            entry ->
                "kafka."
                    + entry.getKey()
                    + " = "
                    + ConfigUtil.quoteString(entry.getValue().toString())
                    + "\n")
        .collect(Collectors.joining());
  }

  /** Makes a topic with a name of its own, and returns that. */
  public String newTopic(int partitions) {
    String name = "topic-" + UUID.randomUUID();
    createTopic(new NewTopic(name, partitions, (short) 1));
    return name;
  }

  public void createTopic(NewTopic topic) {
    try (Admin admin = admin()) {
      get(admin.createTopics(List.of(topic)).all());
    }
    // A partition answers a little after the topic is known.
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      consumer.endOffsets(partitions(consumer, topic.name()));
    }
  }

  public Admin admin() {
    return Admin.create(settings(Map.of()));
  }

  public KafkaProducer<byte[], byte[]> producer(Map<String, ?> more) {
    return new KafkaProducer<>(
        settings(more), new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Sends the records in order, and waits until all are acknowledged. */
  public void send(List<ProducerRecord<byte[], byte[]>> records) {
    try (KafkaProducer<byte[], byte[]> producer = producer(Map.of("linger.ms", 5))) {
      List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
      sent.forEach(Kafka::get);
    }
  }

  /** Sends texts, such as JSON, without Kafka keys. */
  public void send(String topic, int partition, List<String> values) {
    send(
        values.stream()
            .map(v -> new ProducerRecord<byte[], byte[]>(topic, partition, null, v.getBytes(UTF_8)))
            .toList());
  }

  /** The committed records of a topic, each partition's in order. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      List<TopicPartition> partitions = partitions(consumer, topic);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      while (partitions.stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
      return records;
    }
  }

  /** The value of an admin's or a producer's answer. */
  public static <T> T get(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    return new KafkaConsumer<>(
        settings(Map.of("isolation.level", "read_committed", "fetch.max.wait.ms", 10)),
        new ByteArrayDeserializer(),
        new ByteArrayDeserializer());
  }

  private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
    return Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .until(() -> consumer.partitionsFor(topic), found -> !found.isEmpty())
        .stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }

  private Map<String, Object> settings(Map<String, ?> more) {
    Map<String, Object> settings = new HashMap<>(more);
    settings.putAll(login);
    settings.put("bootstrap.servers", bootstrapServers);
    return settings;
  }

  private static final class Shared {
    static final Kafka KAFKA =
        DockerClientFactory.instance().isDockerAvailable() ? container() : embedded();

    private static Kafka container() {
      KafkaContainer container =
          new KafkaContainer("apache/kafka:" + System.getProperty("broker.version"))
              .withEnv("KAFKA_LOG_RETENTION_MS", "-1")
              .withEnv("KAFKA_LOG_MESSAGE_TIMESTAMP_AFTER_MAX_MS", Long.toString(Long.MAX_VALUE))
              .withEnv("KAFKA_MESSAGE_MAX_BYTES", Integer.toString(64 << 20));
      container.start();
      return new Kafka(container.getBootstrapServers());
    }

    private static Kafka embedded() {
      try {
        Path folder = Files.createTempDirectory(Path.of("target"), "broker");
        return of(EmbeddedBroker.start(EmbeddedBroker.Options.in(folder)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
