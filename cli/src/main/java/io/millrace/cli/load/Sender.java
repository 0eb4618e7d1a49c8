package io.millrace.cli.load;

import io.millrace.common.Refusal;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.settings.Settings;
import io.millrace.ingest.intake.RecordWriter.Encoded;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends records to one topic, each key's in order and once. The first failure ends it. */
public final class Sender implements Consumer<Encoded>, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sender.class);

  private final String topic;
  private final KafkaProducer<byte[], byte[]> producer;
  private final AtomicLong acknowledged = new AtomicLong();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  /**
   * Connects, and makes the topic if it is missing.
   *
   * @param partitions of the topic, if it has to be made; by default the broker's number
   */
  public Sender(Pipeline pipeline, String topic, Optional<Integer> partitions) {
    Map<String, Object> settings =
        new HashMap<>(Settings.flatten(Settings.reference("millrace-load")));
    settings.putAll(pipeline.kafka());
    this.topic = topic;
    try {
      createIfMissing(settings, partitions);
      producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw new SettingsException("kafka: " + ExceptionUtils.getRootCause(e).getMessage(), e);
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the answer.
  public void accept(Encoded record) {
    try {
      producer.send(
          new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers()),
          this::answered);
    } catch (KafkaException | IllegalStateException closed) {
      failure.compareAndSet(null, closed);
    }
    throwIfFailed();
  }

  /** Waits for Kafka's answers, and returns how many records it has taken. */
  public long finish() {
    producer.flush();
    throwIfFailed();
    return acknowledged.get();
  }

  @Override
  public void close() {
    producer.close();
  }

  private void answered(RecordMetadata unused, @Nullable Exception error) {
    if (error == null) {
      acknowledged.incrementAndGet();
    } else if (failure.compareAndSet(null, error)) {
      // Later records of a key must not pass the one that failed.
      producer.close(Duration.ZERO);
    }
  }

  private void throwIfFailed() {
    Exception error = failure.get();
    if (error != null) {
      throw new Refusal(
          "Kafka took %,d records for %s, and then failed: %s Loading them again would double them."
              .formatted(acknowledged.get(), topic, error.getMessage()),
          error);
    }
  }

  private void createIfMissing(Map<String, Object> settings, Optional<Integer> partitions) {
    try (Admin admin = Admin.create(settings)) {
      if (!admin.listTopics().names().get().contains(topic)) {
        admin.createTopics(List.of(new NewTopic(topic, partitions, Optional.empty()))).all().get();
      } else if (partitions.isPresent()) {
        int found =
            admin
                .describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .values()
                .iterator()
                .next()
                .partitions()
                .size();
        if (found != partitions.get()) {
          LOG.warn("The topic {} exists, and keeps its number of partitions: {}.", topic, found);
        }
      }
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw new Refusal(
            "Nothing was sent: Kafka at %s did not give the topic %s. %s"
                .formatted(
                    settings.get("bootstrap.servers"),
                    topic,
                    ExceptionUtils.getRootCause(e).getMessage()),
            e);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
