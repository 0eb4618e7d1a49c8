package io.millrace.ingest.progress;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.millrace.common.Micros;
import io.millrace.common.Progresses;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Moves the progress over a batch, and with it the event time before which input is complete: the
 * least time of the active partitions. That never moves back, nor past the wall clock.
 */
public final class Frontier {
  private final long idle;

  public Frontier(Duration idle) {
    this.idle = Micros.of(idle);
  }

  /** The reports are in source order. A plan that reads nothing needs none. */
  public Progress after(Progress before, Plan plan, List<RangeReport> reports) {
    Map<String, Range> ranges = plan.ranges().stream().collect(toMap(Range::name, r -> r));
    Map<String, List<RangeReport>> found =
        reports.stream().collect(groupingBy(report -> report.range().name()));
    Progress after = Progress.newBuilder(before).build();
    for (PartitionProgress part : after.getPartitions()) {
      Range range = ranges.get(Progresses.name(part));
      if (range == null) {
        part.setIdle(true);
      } else {
        List<RangeReport> own = found.getOrDefault(range.name(), List.of());
        advance(part, range, own, plan, before.getCompleteBefore());
      }
    }
    Optional<PartitionProgress> slowest =
        after.getPartitions().stream()
            .filter(part -> !part.getIdle())
            .min(comparingLong(PartitionProgress::getTime));
    long reached =
        slowest.map(PartitionProgress::getTime).orElseGet(() -> quietTime(after, plan.checkedAt()));
    after.setCompleteBefore(
        Math.max(before.getCompleteBefore(), Math.min(reached, plan.checkedAt())));
    after.setHeldBy(slowest.map(Progresses::name).orElse(""));
    after.setCheckedAt(plan.checkedAt());
    after.setSequence(before.getSequence() + 1);
    if (plan.size() > 0) {
      after.setCommits(before.getCommits() + 1);
      after.setReplayed(0);
    }
    return after;
  }

  private void advance(
      PartitionProgress part, Range range, List<RangeReport> reports, Plan plan, long frontier) {
    long now = plan.checkedAt();
    EventClock clock =
        new EventClock(
            part.getTime(), part.getJumpLength(), part.getJumpLeast(), part.getJumpLast());
    long events = reports.stream().mapToLong(RangeReport::events).sum();
    if (events > 0) {
      // A partition that wakes up near the frontier has made no jump.
      clock.time = Math.max(clock.time, frontier);
      reports.forEach(report -> report.applyTo(clock));
      part.setPreviousTime(part.getTime());
      part.setSilentSince(now);
      part.setFirstEventAt(part.getFirstEventAt() == Micros.NONE ? now : part.getFirstEventAt());
    }
    boolean atEnd = range.until() >= range.end();
    part.setIdle(atEnd && (plan.complete() || now - part.getSilentSince() >= idle));
    if (clock.jumpLength > 0 && part.getIdle()) {
      clock.believe(clock.jumpLast);
    } else if (clock.jumpLength > 0
        && clock.time == Micros.NONE
        && atEnd
        && now - part.getFirstEventAt() >= idle) {
      // A slow partition need not send its hundred events before anything is released.
      clock.believe(clock.jumpLeast);
    }
    part.setTime(clock.time);
    part.setJumpLength(clock.jumpLength);
    part.setJumpLeast(clock.jumpLeast);
    part.setJumpLast(clock.jumpLast);
    part.setOffset(range.until());
    part.setEndOffset(range.end());
    part.setEvents(part.getEvents() + events);
    part.setRejects(part.getRejects() + reports.stream().mapToLong(RangeReport::rejects).sum());
    part.setFiltered(part.getFiltered() + reports.stream().mapToLong(RangeReport::filtered).sum());
  }

  /** With every partition idle, time goes on from the latest event at the wall clock's pace. */
  private static long quietTime(Progress progress, long now) {
    List<PartitionProgress> heard =
        progress.getPartitions().stream().filter(part -> part.getTime() != Micros.NONE).toList();
    long latest = heard.stream().mapToLong(PartitionProgress::getTime).max().orElse(Micros.NONE);
    long since = heard.stream().mapToLong(PartitionProgress::getSilentSince).max().orElse(now);
    return Micros.plus(latest, Math.max(0, now - since));
  }
}
