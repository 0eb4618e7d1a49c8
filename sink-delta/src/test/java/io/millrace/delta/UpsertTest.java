package io.millrace.delta;

import static io.millrace.delta.Bench.SPARK;
import static io.millrace.delta.Bench.rows;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.common.sink.Batch;
import io.millrace.delta.Table.Commit;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpsertTest {
  private static final String REWRITTEN = "partition-by = []";
  private static final String MERGED = "properties.delta.enableChangeDataFeed = true";
  private static final StructType CHANGES =
      StructType.fromDDL("a INT, `b.c` STRING, v LONG, _deleted BOOLEAN, _sequence LONG");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {REWRITTEN, "deletion-vectors = true"})
  void shuffledChangesEndAsInAPlainMap(String settings) {
    Bench bench = new Bench(folder, settings);
    Random random = new Random(7);
    Map<String, String> expected = new HashMap<>();
    try (DeltaSink sink = bench.open(SPARK.createDataFrame(List.<Row>of(), CHANGES), "a", "b.c")) {
      for (int round = 0; round < 3; round++) {
        List<Row> changes = new ArrayList<>();
        for (long sequence = 0; sequence < 60; sequence++) {
          Integer a = random.nextInt(4) == 0 ? null : random.nextInt(8);
          String b = random.nextInt(3) == 0 ? null : "b" + random.nextInt(3);
          long value = random.nextLong();
          boolean deleted = random.nextInt(3) == 0;
          changes.add(RowFactory.create(a, b, value, deleted, sequence));
          expected.compute(a + " " + b, (key, old) -> deleted ? null : key + " " + value);
        }
        Collections.shuffle(changes, random);
        Batch batch = bench.next(SPARK.createDataFrame(changes, CHANGES));
        long version = sink.write(batch, "round " + round);
        assertThat(sink.write(batch, "again")).isEqualTo(version);
        assertThat(sink.table().lastNoted(version).flatMap(Commit::note))
            .contains("round " + round);
      }
    }
    assertThat(bench.contents()).containsExactlyInAnyOrderElementsOf(expected.values());
    assertThat(Bench.texts(bench.table().read())).isEqualTo(bench.contents());
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITTEN, MERGED})
  void anEmptyBatchCommitsAndAFieldThatIsGoneBecomesNull(String settings) {
    Bench bench = new Bench(folder, settings);
    Dataset<Row> first = rows("k, old, s", "(1, 'a', named_struct('x', 1, 'y', 2))");
    try (DeltaSink sink = bench.open(first, "k")) {
      sink.write(bench.next(first));
      assertThat(sink.write(bench.next(first.limit(0)), "empty")).isEqualTo(2);
      assertThat(sink.has("first", 1)).isTrue();
      sink.write(bench.next(rows("k, s, fresh", "(1, named_struct('y', 3), 'b')")));
    }
    assertThat(bench.contents()).containsExactly("1 null [null,3] b");
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITTEN, MERGED})
  void anUpsertThatMeetsACompactionIsTriedAgain(String settings) throws IOException {
    Bench bench = new Bench(folder, settings);
    Dataset<Row> two = rows("k, v", "(1, 'a'), (2, 'b')").repartitionByRange(2, col("k"));
    try (DeltaSink sink = bench.open(two, "k")) {
      sink.write(bench.next(two));
      // A twin is compacted now. Its commit arrives in the table while the batch is computed.
      Bench twin = new Bench(folder.resolve("twin"), settings);
      Bench.copy(bench.tablePath, twin.tablePath);
      twin.sql("OPTIMIZE $t");
      File from = twin.tablePath.toFile();
      File to = bench.tablePath.toFile();
      UDF1<Long, Integer> compacting =
          id -> {
            copyNewFiles(from.toPath(), to.toPath());
            return id.intValue();
          };
      Dataset<Row> update =
          SPARK
              .range(1, 2, 1, 1)
              .select(udf(compacting, DataTypes.IntegerType).apply(col("id")).as("k"))
              .selectExpr("k", "'new' AS v");
      assertThat(sink.write(bench.next(update), "after")).isEqualTo(3);
      assertThat(sink.table().commits(2, 2)).extracting(Commit::operation).contains("OPTIMIZE");
    }
    assertThat(bench.contents()).containsExactly("1 new", "2 b");
  }

  private static void copyNewFiles(Path from, Path to) throws IOException {
    for (File file : FileUtils.listFiles(from.toFile(), new String[] {"parquet", "json"}, true)) {
      Path copy = to.resolve(from.relativize(file.toPath()));
      if (Files.notExists(copy)) {
        Files.createLink(copy, file.toPath());
      }
    }
  }
}
