package io.millrace.aggregate.engine;

import io.millrace.aggregate.fold.Counts;
import io.millrace.aggregate.output.Outputs.Written;
import io.millrace.common.Refusal;
import io.millrace.common.spark.Gauges;
import io.millrace.common.storage.Checkpoint;
import io.millrace.common.storage.Json;
import io.millrace.common.storage.Notes;
import java.util.Optional;

/**
 * An aggregation's figures after a batch. It is stored in the checkpoint before Spark commits the
 * batch, under the batch's number, so a replay adds to the same figures again.
 */
public record Tally(int format, long batch, Reach reach, Counts counts, Written written) {
  private static final Tally START =
      new Tally(1, -1, Reach.START, Counts.ZERO, new Written(-1, -1));

  /** The newest figures, for another process to look at. */
  public static Optional<Tally> latest(Checkpoint checkpoint, String name) {
    return notes(checkpoint, name).latest().map(text -> Json.read(text, Tally.class));
  }

  /** The figures after the last batch that Spark has committed. */
  public static Tally committed(Checkpoint checkpoint, String name, String remedy) {
    return checkpoint.lastCommitted().stream()
        .mapToObj(
            batch ->
                notes(checkpoint, name)
                    .read(batch)
                    .map(text -> Json.read(text, Tally.class))
                    .orElseThrow(
                        () ->
                            new Refusal(
                                "The checkpoint %s has lost the figures of batch %d. %s"
                                    .formatted(checkpoint, batch, remedy))))
        .findFirst()
        .orElse(START);
  }

  Tally next(long nextBatch, Reach nextReach, Counts change, Written nextWritten) {
    return new Tally(format, nextBatch, nextReach, counts.plus(change), nextWritten);
  }

  void store(Checkpoint checkpoint, String name) {
    notes(checkpoint, name).write(batch, Json.write(this));
  }

  void publish(Gauges gauges) {
    gauges
        .time("aggregation_frontier", reach.frontier())
        .set("aggregation_batches_total", batch + 1)
        .set("aggregation_ingested_total", reach.ingested())
        .set("aggregation_applied_total", counts.applied())
        .set("aggregation_filtered_total", counts.filtered())
        .set("aggregation_duplicates_total", counts.duplicates())
        .set("aggregation_late_total", counts.late())
        .set("aggregation_results_total", counts.results())
        .set("aggregation_waiting", counts.waiting())
        .set("aggregation_keys", counts.keys())
        .set("aggregation_state_bytes", counts.stateBytes())
        .set("aggregation_crowded_groups", counts.crowdedGroups());
  }

  private static Notes notes(Checkpoint checkpoint, String name) {
    return new Notes(Manifest.folder(checkpoint, name).child("tally"));
  }
}
