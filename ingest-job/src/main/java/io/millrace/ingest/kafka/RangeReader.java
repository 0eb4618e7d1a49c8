package io.millrace.ingest.kafka;

import io.millrace.common.Refusal;
import io.millrace.ingest.progress.Range;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.spark.TaskContext;

/** Reads the committed records of offset ranges, in a task. Consumers are kept between batches. */
public final class RangeReader implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Duration POLL = Duration.ofMillis(100);

  /** Long enough for a broker's restart. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Map<Map<String, String>, Queue<KafkaConsumer<byte[], byte[]>>> IDLE =
      new ConcurrentHashMap<>();

  private final HashMap<String, String> settings;

  RangeReader(Map<String, String> client) {
    settings = new HashMap<>(client);
    settings.remove("group.id");
    settings.put("isolation.level", "read_committed");
    settings.put("auto.offset.reset", "none");
    settings.put("enable.auto.commit", "false");
    settings.put("allow.auto.create.topics", "false");
  }

  /** The cursor is given back when the calling task ends. */
  public Cursor open() {
    KafkaConsumer<byte[], byte[]> idle = idle().poll();
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    KafkaConsumer<byte[], byte[]> consumer =
        idle != null ? idle : new KafkaConsumer<>(new HashMap<>(settings), bytes, bytes);
    TaskContext.get()
        .addTaskCompletionListener(
            task -> {
              if (task.isFailed() || task.isInterrupted()) {
                consumer.close(Duration.ZERO);
              } else {
                consumer.unsubscribe();
                idle().add(consumer);
              }
            });
    return new Cursor(consumer);
  }

  void closeIdle() {
    for (var consumer = idle().poll(); consumer != null; consumer = idle().poll()) {
      consumer.close(Duration.ZERO);
    }
  }

  private Queue<KafkaConsumer<byte[], byte[]>> idle() {
    return IDLE.computeIfAbsent(settings, key -> new ConcurrentLinkedQueue<>());
  }

  /** Reads one range at a time. */
  public static final class Cursor {
    private final KafkaConsumer<byte[], byte[]> consumer;
    private TopicPartition partition = new TopicPartition("", 0);
    private long position;
    private long until;

    private Cursor(KafkaConsumer<byte[], byte[]> consumer) {
      this.consumer = consumer;
    }

    public void seek(Range range) {
      partition = new TopicPartition(Range.topicName(range.topic()), range.partition());
      position = range.from();
      until = range.until();
      consumer.assign(List.of(partition));
      consumer.seek(partition, position);
    }

    public boolean hasMore() {
      return position < until;
    }

    /** The range's next records. There may be none, where offsets are markers or compacted away. */
    public List<ConsumerRecord<byte[], byte[]>> poll() {
      long deadline = System.nanoTime() + PATIENCE.toNanos();
      try {
        while (System.nanoTime() - deadline < 0) {
          List<ConsumerRecord<byte[], byte[]>> records = consumer.poll(POLL).records(partition);
          long reached = consumer.position(partition);
          if (reached > position) {
            position = reached;
            int count = records.size();
            while (count > 0 && records.get(count - 1).offset() >= until) {
              count--;
            }
            return records.subList(0, count);
          }
        }
      } catch (OffsetOutOfRangeException e) {
        throw new Refusal(
            "%s no longer has offset %d. `millrace recover` shows what going on would mean."
                .formatted(partition, position),
            e);
      }
      throw new Refusal(
          "Kafka has not served offset %d of %s for %d s. Nothing is lost: start the job again."
              .formatted(position, partition, PATIENCE.toSeconds()));
    }
  }
}
