package io.millrace.ingest.inlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.common.schema.Progress;
import io.millrace.common.spark.Block;
import io.millrace.common.storage.Json;
import io.millrace.ingest.progress.RangeReport;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * A batch that has been read. Its blocks are cached until it is closed, so that all of its tables
 * come from one pass over Kafka, and its progress is known before anything is written.
 */
public final class Reading implements AutoCloseable {
  private final long started = System.nanoTime();
  private final JavaRDD<Tuple2<Lane, Block>> blocks;
  private final List<Tuple2<Lane, Block>> figures;
  private final List<RangeReport> reports;
  private final Progress progress;

  Reading(JavaRDD<Tuple2<Lane, Block>> read, Function<List<RangeReport>, Progress> advance) {
    blocks = read.persist(StorageLevel.MEMORY_AND_DISK());
    figures = blocks.filter(block -> block._2().target() < 0).collect();
    reports =
        figures(Lane.REPORT).stream()
            .map(block -> Json.read(new String(block.bytes(), UTF_8), RangeReport.class))
            .toList();
    progress = advance.apply(reports);
  }

  /** The progress once this batch is committed. */
  public Progress progress() {
    return progress;
  }

  /** All that the packers made. */
  public JavaRDD<Block> events() {
    return lane(Lane.EVENTS);
  }

  /** The packers' own figures. */
  public List<Block> figures() {
    return figures(Lane.EVENTS);
  }

  /** Whether a writer's schema had fields that the reader's lacks. */
  public boolean outgrewSchema() {
    return !figures(Lane.OUTGROWN).isEmpty();
  }

  List<RangeReport> reports() {
    return reports;
  }

  long count(ToLongFunction<RangeReport> fate) {
    return reports.stream().mapToLong(fate).sum();
  }

  long millis() {
    return (System.nanoTime() - started) / 1_000_000;
  }

  JavaRDD<Block> lane(Lane lane) {
    return blocks.filter(block -> block._1() == lane).map(Tuple2::_2);
  }

  private List<Block> figures(Lane lane) {
    return figures.stream().filter(block -> block._1() == lane).map(Tuple2::_2).toList();
  }

  @Override
  public void close() {
    blocks.unpersist(false);
  }
}
