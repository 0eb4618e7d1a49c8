package io.millrace.ingest.progress;

import static io.millrace.ingest.progress.Topic.IDLE;
import static io.millrace.ingest.progress.Topic.REJECT;
import static io.millrace.ingest.progress.Topic.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.common.Micros;
import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import java.time.Duration;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class FrontierTest {
  private static final long DAY = 86_400;

  @Property(seed = "1", tries = 200)
  void noEventWithinTheLatenessOfItsPartitionIsLate(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 6) int partitions,
      @ForAll @IntRange(min = 1, max = 900) int limit,
      @ForAll @IntRange(min = 1, max = 9) int tasks) {
    Random random = new Random(seed);
    Topic topic = new Topic(partitions);
    long leastEnd = Long.MAX_VALUE;
    for (int partition = 0; partition < partitions; partition++) {
      long time = random.nextInt(20_000);
      for (int stretch = 0; stretch < 3; stretch++) {
        for (int wild = random.nextInt(100); wild > 0; wild--) {
          topic.send(partition, time + DAY * (30 + random.nextInt(300)));
        }
        for (int good = 450 + random.nextInt(200); good > 0; good--) {
          time += good == 420 ? random.nextInt(2) * DAY : random.nextInt(3);
          topic.send(partition, random.nextInt(50) == 0 ? REJECT : time - random.nextInt(61));
        }
      }
      topic.send(partition, time);
      leastEnd = Math.min(leastEnd, time);
    }

    topic.readAll(limit, tasks);

    assertThat(topic.margins.stream().mapToLong(margin -> margin).min().orElseThrow())
        .isGreaterThanOrEqualTo(-60 * SECOND);
    assertThat(topic.frontier()).isEqualTo(leastEnd);
    assertThat(Progresses.total(topic.progress, PartitionProgress::getEvents))
        .isEqualTo(topic.margins.size());
  }

  @Test
  void theSlowestPartitionHoldsTheFrontierUntilItIsIdle() {
    Topic topic = new Topic(2).send(0, 0, 200).send(1, 0, 500).wait(Duration.ZERO);
    assertThat(topic.frontier()).isEqualTo(199);
    assertThat(topic.progress.getHeldBy()).isEqualTo("t-0");

    topic.send(1, 500).wait(IDLE);

    assertThat(topic.frontier()).isEqualTo(500);
  }

  @Test
  void aQuietTopicMovesOnAtTheWallClocksPaceButNotPastIt() {
    Topic topic = new Topic(8).send(3, 0).wait(Duration.ZERO).wait(IDLE.minusSeconds(1));
    assertThat(topic.frontier()).isEqualTo(Micros.NONE);

    assertThat(topic.wait(Duration.ofSeconds(101)).frontier()).isEqualTo(400);

    topic.send(3, 5_000 * DAY).wait(Duration.ZERO).wait(IDLE);
    assertThat(topic.progress.getCompleteBefore()).isEqualTo(topic.now);
  }

  @Test
  void anOpenTransactionKeepsItsPartitionActive() {
    Topic topic = new Topic(2).send(0, 0, 200).send(1, 0, 500);
    topic.openRecords = 1;

    assertThat(topic.wait(Duration.ZERO).wait(IDLE.multipliedBy(9)).frontier()).isEqualTo(199);
  }

  @Test
  void aPartitionOfRejectsDoesNotHoldTheFrontierForEver() {
    Topic topic = new Topic(2).send(0, REJECT).send(1, 0, 200).wait(Duration.ZERO);
    assertThat(topic.frontier()).isEqualTo(Micros.NONE);

    topic.send(0, REJECT).send(1, 200).wait(IDLE);

    assertThat(topic.frontier()).isEqualTo(200);
  }

  @Test
  void aJumpCountsWithItsHundredthEvent() {
    Topic topic = new Topic(1).send(0, 0, 200).send(0, DAY, DAY + 99).wait(Duration.ZERO);
    assertThat(topic.frontier()).isEqualTo(199);

    assertThat(topic.send(0, DAY + 99).wait(Duration.ZERO).frontier()).isEqualTo(DAY);
  }

  @Test
  void aSlowNewPartitionIsBelievedAfterTheIdleTime() {
    Topic topic = new Topic(1);
    for (int minute = 0; minute <= 6; minute++) {
      topic.send(0, 60L * minute).wait(Duration.ofMinutes(1));
    }

    assertThat(topic.frontier()).isEqualTo(360);
  }

  @Test
  void unevenPartitionsAreReadInStepWithEventTime() {
    Topic topic = new Topic(2);
    for (int second = 0; second < 20_000; second++) {
      topic.send((second % 10 == 0) == (second < 10_000) ? 0 : 1, second);
    }

    while (topic.batch(500, 2).size() > 0) {
      long frontier = Math.max(0, topic.frontier());
      long waiting = topic.margins.size() - frontier;
      assertThat(waiting).isLessThanOrEqualTo(1_500);
    }
  }
}
