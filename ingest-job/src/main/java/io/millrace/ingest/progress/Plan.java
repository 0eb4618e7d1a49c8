package io.millrace.ingest.progress;

import io.millrace.common.Progresses;
import io.millrace.common.schema.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One batch of reading: the offset that Spark logs, so that a replay reads and judges the same.
 *
 * @param sequence that of the progress which the batch starts from
 * @param checkedAt the wall-clock time at which Kafka was asked
 * @param complete whether the input is declared complete, so that a partition at its end is idle
 * @param ranges one for each partition that is read, in order of topic and partition
 */
public record Plan(
    int format, long sequence, long checkedAt, boolean complete, List<Range> ranges) {
  static final int FORMAT = 1;

  public long size() {
    return ranges.stream().mapToLong(Range::size).sum();
  }

  /** Whether the progress has come to the end of every range: the batch was committed. */
  public boolean isReadBy(Progress progress) {
    Map<String, Long> offsets = Progresses.offsets(progress);
    return ranges.stream()
        .allMatch(range -> offsets.getOrDefault(range.name(), -1L) >= range.until());
  }

  public boolean startsAt(Progress progress) {
    Map<String, Long> offsets = Progresses.offsets(progress);
    return ranges.stream()
        .allMatch(range -> offsets.getOrDefault(range.name(), -1L) == range.from());
  }

  /** Cuts the ranges, end to end, into tasks of equal size. Task order is thus source order. */
  public List<List<Range>> split(int tasks) {
    long each = Math.max(1, (size() + tasks - 1) / tasks);
    List<List<Range>> split = new ArrayList<>();
    long room = 0;
    for (Range range : ranges) {
      for (long from = range.from(); from < range.until(); ) {
        if (room == 0) {
          split.add(new ArrayList<>());
          room = each;
        }
        long taken = Math.min(room, range.until() - from);
        split.get(split.size() - 1).add(range.part(from, from + taken));
        from += taken;
        room -= taken;
      }
    }
    return split;
  }
}
