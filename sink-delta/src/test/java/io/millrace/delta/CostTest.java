package io.millrace.delta;

import static io.millrace.delta.Bench.SPARK;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.common.sink.Batch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Prints the figures of the README. It asserts on bytes and jobs, never on time. */
@Tag("long")
class CostTest {
  private static final long KEYS = 2_000;
  private static final int SMALL = 200_000;

  @TempDir Path folder;

  record Cost(long millis, long jobs, long bytes) {}

  @Test
  void smallAppendsTakeOneSparkJob() {
    Bench bench = new Bench(folder, "");
    Dataset<Row> rows = totals(SPARK.range(0, 1_000, 1, 1), 0);
    try (DeltaSink sink = bench.open(rows)) {
      Cost[] costs = new Cost[120];
      Arrays.setAll(costs, i -> measure(bench, sink, rows));
      Cost median = median(Arrays.copyOfRange(costs, 20, costs.length));
      System.out.printf("append: %s; as version 100, with upkeep: %s%n", median, costs[98]);
      assertThat(median.jobs()).isEqualTo(1);
    }
  }

  @Test
  void withDeletionVectorsTheBytesOfAnUpsertFollowTheBatch() {
    Cost small = upserts(SMALL, "deletion-vectors = true");
    Cost large = upserts(10 * SMALL, "deletion-vectors = true");
    assertThat(large.bytes()).isLessThan(small.bytes() * 3 / 2).isLessThan(100L * KEYS);
  }

  /** The second setting changes nothing in the table but has it merged, as a large one is. */
  @ParameterizedTest
  @ValueSource(strings = {"deletion-vectors = false", "properties.delta.minWriterVersion = 3"})
  void withoutDeletionVectorsTheyFollowTheTable(String settings) {
    Cost small = upserts(SMALL, settings);
    Cost large = upserts(10 * SMALL, settings);
    assertThat(large.bytes()).isBetween(small.bytes() * 7, small.bytes() * 13);
  }

  private Cost upserts(int size, String settings) {
    Bench bench = new Bench(folder.resolve("of-" + size), settings);
    Dataset<Row> all = totals(SPARK.range(0, size, 1, 2), 0);
    try (DeltaSink sink = bench.open(all, "key")) {
      long tableBytes = measure(bench, sink, all).bytes();
      Cost[] costs = new Cost[7];
      for (int i = 0; i < costs.length; i++) {
        costs[i] = measure(bench, sink, totals(SPARK.range(i, size, size / KEYS, 1), i + 1));
      }
      assertThat(sink.table().read().count()).isEqualTo(size);
      assertThat(sink.table().read().where("round > 0").count()).isEqualTo(KEYS * costs.length);
      Cost median = median(Arrays.copyOfRange(costs, 2, costs.length));
      System.out.printf(
          "upsert, %d rows in %d bytes, %s: %s%n", size, tableBytes, settings, median);
      return median;
    }
  }

  private static Dataset<Row> totals(Dataset<Long> ids, int round) {
    return ids.selectExpr(
        "concat('user-', id) AS key",
        round + " AS round",
        "pmod(xxhash64(id), 1000000) AS cents",
        "timestamp_millis(id) AS time");
  }

  private static Cost measure(Bench bench, DeltaSink sink, Dataset<Row> rows) {
    Batch batch = bench.next(rows);
    long bytes = FileUtils.sizeOfDirectory(bench.tablePath.toFile());
    String group = UUID.randomUUID().toString();
    SPARK.sparkContext().setJobGroup(group, "", false);
    long start = System.nanoTime();
    sink.write(batch);
    long millis = (System.nanoTime() - start) / 1_000_000;
    SPARK.sparkContext().clearJobGroup();
    return new Cost(
        millis,
        SPARK.sparkContext().statusTracker().getJobIdsForGroup(group).length,
        FileUtils.sizeOfDirectory(bench.tablePath.toFile()) - bytes);
  }

  private static Cost median(Cost[] costs) {
    return new Cost(
        Arrays.stream(costs).mapToLong(Cost::millis).sorted().toArray()[costs.length / 2],
        Arrays.stream(costs).mapToLong(Cost::jobs).sorted().toArray()[costs.length / 2],
        Arrays.stream(costs).mapToLong(Cost::bytes).sorted().toArray()[costs.length / 2]);
  }
}
