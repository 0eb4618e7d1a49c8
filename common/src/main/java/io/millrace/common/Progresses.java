package io.millrace.common;

import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import io.millrace.common.storage.Folder;
import io.millrace.common.storage.Notes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;

/**
 * Ingest's {@link Progress}, as both jobs read it. It is published as the note of each commit of
 * {@code events}, and as a heartbeat beside the table while the topics are quiet.
 */
public final class Progresses {
  private static final int FORMAT = 1;

  private Progresses() {}

  public static Progress initial() {
    return new Progress(FORMAT, 0L, 0L, 0L, Micros.NONE, Micros.NONE, "", List.of());
  }

  /** The heartbeats among the notes of {@code events}, or of a direct pipeline's checkpoint. */
  public static Notes heartbeats(Folder notes) {
    return new Notes(notes.child("progress"));
  }

  /**
   * The progress at a version of {@code events}: that of its last note, or of a later heartbeat
   * that follows that very commit.
   */
  public static Progress at(Optional<String> note, Optional<String> heartbeat) {
    Progress committed = note.map(Progresses::parse).orElseGet(Progresses::initial);
    return heartbeat
        .map(Progresses::parse)
        .filter(beat -> beat.getCommits() == committed.getCommits())
        .filter(beat -> beat.getSequence() > committed.getSequence())
        .orElse(committed);
  }

  /** The event time before which an aggregation with this lateness takes its input as complete. */
  public static long frontier(Progress progress, long lateness) {
    return Micros.plus(progress.getCompleteBefore(), -lateness);
  }

  /** The event time just after the end of the input, for a drain. */
  public static long end(Progress progress) {
    long latest =
        progress.getPartitions().stream()
            .mapToLong(part -> part.getJumpLength() > 0 ? part.getJumpLast() : part.getTime())
            .max()
            .orElse(Micros.NONE);
    return Micros.plus(Math.min(latest, progress.getCheckedAt()), 1);
  }

  public static long total(Progress progress, ToLongFunction<PartitionProgress> count) {
    return progress.getPartitions().stream().mapToLong(count).sum();
  }

  public static String name(PartitionProgress partition) {
    return name(partition.getTopic(), partition.getPartition());
  }

  public static String name(String topic, int partition) {
    return topic + "-" + partition;
  }

  /** The next offset to read, by the partition's name. */
  public static Map<String, Long> offsets(Progress progress) {
    return progress.getPartitions().stream()
        .collect(Collectors.toMap(Progresses::name, PartitionProgress::getOffset));
  }

  public static String toJson(Progress progress) {
    try {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      Encoder encoder = EncoderFactory.get().jsonEncoder(progress.getSchema(), bytes);
      new SpecificDatumWriter<>(Progress.class).write(progress, encoder);
      encoder.flush();
      return bytes.toString(StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Progress parse(String json) {
    if (!json.startsWith("{\"format\":" + FORMAT + ",")) {
      throw new Refusal("Ingest's progress was written by a later Millrace. Upgrade this job.");
    }
    try {
      return new SpecificDatumReader<>(Progress.class)
          .read(new Progress(), DecoderFactory.get().jsonDecoder(Progress.getClassSchema(), json));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
