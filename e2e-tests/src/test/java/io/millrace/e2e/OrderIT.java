package io.millrace.e2e;

import static io.millrace.e2e.harness.Visit.at;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.e2e.harness.Rig;
import io.millrace.e2e.harness.Session;
import io.millrace.e2e.harness.Visit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.collections4.CollectionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each key's events are folded in order, whatever the batches, partitions and tasks. */
class OrderIT {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"1, false", "2, false", "3, true", "4, true"})
  void anyBatchSizePartitionCountAndArrivalOrderGivesThePlainResult(long seed, boolean direct) {
    Random random = new Random(seed * 7919);
    int partitions = 1 + random.nextInt(5);
    Rig rig =
        new Rig(
            folder,
            partitions,
            """
            source { max-records-per-batch = %d, tasks = %d, repartition.partitions = %d }
            aggregations.sessions { expected-keys = %d, partitions = %d }
            aggregations.global { %s, key = [] }
            """
                .formatted(
                    400 + random.nextInt(500),
                    1 + random.nextInt(5),
                    1 + random.nextInt(3),
                    1 + random.nextInt(400),
                    1 + random.nextInt(3),
                    Session.SETTINGS.strip()));
    rig.send(Visit.shuffled(seed, 2_400, 120, partitions, 0));

    String log = (direct ? rig.run("run", "--drain", "--direct") : rig.run("run", "--drain")).err();

    rig.assertExact();
    assertThat(rig.sessions("global")).singleElement().returns(2_400L, Session::visits);
    assertThat(log).contains("sessions, batch 2");
    assertThat(rig.run("audit").out()).contains("sessions: 2400 events = 2400 applied");
  }

  @ParameterizedTest
  @CsvSource({"18, 1", "6, 3"})
  void allOrdersOfThreeEventsGiveOneResult(int batchSize, int batches) {
    Rig rig = new Rig(folder, 1, "source.max-records-per-batch = " + batchSize);
    List<String> steps = List.of("open", "pay", "close");
    List<List<String>> orders = List.copyOf(CollectionUtils.permutations(steps));
    List<Visit> visits = new ArrayList<>();
    for (int turn = 0; turn < 3; turn++) {
      for (List<String> order : orders) {
        visits.add(at(0, order.toString(), steps.indexOf(order.get(turn)), order.get(turn)));
      }
    }

    rig.send(visits).run("run", "--drain");

    assertThat(rig.sessions())
        .hasSize(6)
        .allSatisfy(
            session ->
                assertThat(session)
                    .returns("open", Session::first)
                    .returns("close", Session::last)
                    .returns(3L, Session::visits));
    assertThat(rig.progress().getCommits()).isEqualTo(batches);
    assertThat(rig.tally().batch() + 1).isGreaterThanOrEqualTo(batches);
  }

  @Test
  void updatesWithOneTimestampKeepTheirOffsetOrderOverEightTasks() {
    Rig rig =
        new Rig(
            folder,
            1,
            "source { tasks = 8, repartition.partitions = 3 }, aggregations.now.type = latest");
    rig.send(IntStream.range(0, 200).mapToObj(i -> at(0, "ann", 0, "update-" + i)).toList());

    rig.run("run", "--drain");

    rig.assertExact();
    assertThat(rig.table("now").collectAsList())
        .singleElement()
        .returns("update-199", row -> row.getAs("page"));
  }

  @Test
  void commitsOfManyLargeFilesAreReadWhole() {
    Rig rig =
        new Rig(
            folder,
            1,
            """
            source { max-records-per-batch = 600, repartition.partitions = 5 }
            aggregations.log { type = totals, order = log, measures { last = "last(page)" } }
            """);
    rig.run("run", "--once");
    rig.send(Visit.shuffled(5, 1_800, 60, 1, 0)).run("ingest", "--once");

    rig.run("aggregate", "--drain", "--set", "source.max-records-per-batch=10");

    rig.assertExact();
    assertThat(rig.tally().batch()).isEqualTo(3);
    assertThat(rig.table("log").select("key", "last").collectAsList())
        .containsExactlyInAnyOrderElementsOf(
            rig.table("events").groupBy("user").agg(expr("max_by(page, _offset)")).collectAsList());
  }

  @Test
  void duplicatesAndFilteredEventsAreCountedAndLeftOut() {
    Rig rig =
        new Rig(
            folder,
            2,
            """
            source.max-records-per-batch = 400
            aggregations.sessions { deduplicate.by = page, where = "cents >= 100" }
            """);
    List<Visit> visits = Visit.shuffled(6, 600, 30, 2, 0);
    List<Visit> kept = visits.stream().filter(visit -> visit.cents() >= 100).toList();
    rig.send(visits.stream().flatMap(visit -> List.of(visit, visit).stream()).toList());

    rig.run("run", "--drain");

    assertThat(rig.sessions()).isEqualTo(Session.of(kept));
    assertThat(rig.run("audit").out())
        .contains(
            "%d applied + 0 waiting + %d filtered + %d duplicates + 0 late"
                .formatted(kept.size(), 2 * (600 - kept.size()), kept.size()));
  }
}
