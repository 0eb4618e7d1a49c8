package io.millrace.ingest.progress;

import static java.util.Comparator.comparing;

import io.millrace.common.Micros;
import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Chooses what the next batch reads. */
public final class Planner {
  private Planner() {}

  /** Adds the partitions that the progress does not know yet. */
  public static Progress discover(Progress progress, Survey survey, ToLongFunction<Extent> start) {
    List<PartitionProgress> all = new ArrayList<>(progress.getPartitions());
    for (Extent extent : survey.unknownTo(progress)) {
      long offset = start.applyAsLong(extent);
      all.add(
          PartitionProgress.newBuilder()
              .setTopic(label(progress, extent.topic()))
              .setTopicId(extent.topicId())
              .setPartition(extent.partition())
              .setStartOffset(offset)
              .setOffset(offset)
              .setEndOffset(extent.end())
              .setTime(Micros.NONE)
              .setPreviousTime(Micros.NONE)
              .setJumpLength(0)
              .setJumpLeast(Micros.NONE)
              .setJumpLast(Micros.NONE)
              .setFirstEventAt(Micros.NONE)
              .setSilentSince(survey.checkedAt())
              .setIdle(false)
              .setRetired(false)
              .setEvents(0)
              .setRejects(0)
              .setFiltered(0)
              .build());
    }
    if (all.size() == progress.getPartitions().size()) {
      return progress;
    }
    all.sort(comparing(PartitionProgress::getTopic).thenComparing(PartitionProgress::getPartition));
    return Progress.newBuilder(progress)
        .setSequence(progress.getSequence() + 1)
        .setPartitions(all)
        .build();
  }

  /** A topic that was made again gets a new label, so that no two records share a position. */
  private static String label(Progress progress, String topic) {
    long earlier =
        progress.getPartitions().stream()
            .filter(part -> part.getRetired() && Range.topicName(part.getTopic()).equals(topic))
            .map(PartitionProgress::getTopic)
            .distinct()
            .count();
    return earlier == 0 ? topic : topic + "#" + (earlier + 1);
  }

  /**
   * Reads all that is there, if the limit allows. Otherwise the partitions that lag in event time
   * go first, because events that are read ahead of them would only wait in the aggregations'
   * state.
   */
  public static Plan plan(Progress progress, Survey survey, long limit, boolean complete) {
    List<PartitionProgress> read = survey.knownTo(progress);
    ToLongFunction<PartitionProgress> backlog =
        part -> Math.max(0, survey.extent(part).stable() - part.getOffset());
    List<PartitionProgress> behind =
        read.stream().filter(part -> backlog.applyAsLong(part) > 0).toList();
    long slowest = behind.stream().mapToLong(PartitionProgress::getTime).min().orElse(Micros.NONE);

    Map<String, Long> shares = new HashMap<>();
    long left = limit;
    for (boolean lagging : new boolean[] {true, false}) {
      List<PartitionProgress> tier =
          behind.stream().filter(part -> (part.getPreviousTime() <= slowest) == lagging).toList();
      long wanted = tier.stream().mapToLong(backlog).sum();
      for (PartitionProgress part : tier) {
        long own = backlog.applyAsLong(part);
        long share = wanted <= left ? own : Math.round((double) left * own / wanted);
        shares.put(Progresses.name(part), share);
        left -= share;
        wanted -= own;
      }
    }
    List<Range> ranges =
        read.stream()
            .map(
                part ->
                    new Range(
                        part.getTopic(),
                        part.getPartition(),
                        part.getOffset(),
                        part.getOffset() + shares.getOrDefault(Progresses.name(part), 0L),
                        survey.extent(part).end()))
            .toList();
    return new Plan(Plan.FORMAT, progress.getSequence(), survey.checkedAt(), complete, ranges);
  }
}
