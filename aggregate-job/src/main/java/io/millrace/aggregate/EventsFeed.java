package io.millrace.aggregate;

import io.millrace.aggregate.engine.Aggregation;
import io.millrace.aggregate.engine.Folding;
import io.millrace.aggregate.engine.Reach;
import io.millrace.common.Progresses;
import io.millrace.common.Refusal;
import io.millrace.common.job.Until;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.schema.Progress;
import io.millrace.common.spark.Block;
import io.millrace.common.spark.Feed;
import io.millrace.common.spark.Internals;
import io.millrace.common.spark.Packer;
import io.millrace.common.storage.Json;
import io.millrace.delta.Bookmarks;
import io.millrace.delta.Table;
import io.millrace.delta.Table.Commit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation's batches, from the {@code events} table.
 *
 * <p>It reads whole commits, and only those of ingest, so each batch ends where a published
 * progress says how far time is complete. Delta's own source stops inside commits, and fails on a
 * new column or a delete.
 */
final class EventsFeed implements Feed {
  private final Run run;
  private final Table events;
  private final Aggregation aggregation;
  private final Folding folding;
  private final Until until;
  private final StructType columns;

  /** The version that the first batch is to pass over, if it is still to be planned. */
  private OptionalLong passAt;

  /** Where a query that is to end does so, once that is known. */
  private @Nullable Head end;

  private Packer.@Nullable Factory packing;
  private long bookmark = Long.MIN_VALUE;
  private boolean exhausted;

  /** The table as it was seen at one moment. */
  private record Head(long version, Optional<String> heartbeat) {}

  EventsFeed(Run run, Aggregation aggregation, Until until, OptionalLong passAt) {
    this.run = run;
    this.events = run.events();
    this.aggregation = aggregation;
    this.folding = new Folding(List.of(aggregation));
    this.until = until;
    this.passAt = passAt;
    this.columns =
        new StructType(
            Arrays.stream(events.schema().fields())
                .filter(field -> aggregation.design().columnsInUse().contains(field.name()))
                .toArray(StructField[]::new));
  }

  @Override
  public StructType schema() {
    return Folding.SCHEMA;
  }

  @Override
  public Optional<String> next() {
    Reach last = aggregation.tally().reach();
    keepFrom(passAt.orElse(last.version()));
    if (last.drained()) {
      exhausted = true;
      return Optional.empty();
    }
    Head head = head();
    boolean pass = passAt.isPresent();
    long version;
    long rows = 0;
    if (pass) {
      version = passAt.getAsLong();
      rows = events.read(version).count();
      passAt = OptionalLong.empty();
    } else {
      for (version = last.version(); version < head.version; version++) {
        long more = unread(run, version, version + 1).stream().mapToLong(Commit::rowsAdded).sum();
        if (rows > 0 && rows + more > run.pipeline().maxRecordsPerBatch()) {
          break;
        }
        rows += more;
      }
    }
    if (version > head.version) {
      throw putBack(run);
    }
    Progress progress = Progresses.at(events.noteAt(version), head.heartbeat);
    boolean atEnd = end != null && version == head.version;
    boolean drain = atEnd && until == Until.DRAINED;
    long frontier = aggregation.frontier(progress, drain);
    // Even with no events a run leaves one batch, so that the next one streams on from here.
    boolean leavesTrace = atEnd && aggregation.tally().batch() < 0;
    if (!pass && rows == 0 && !drain && !leavesTrace && !aggregation.isDue(frontier)) {
      exhausted = atEnd;
      return Optional.empty();
    }
    long ingested = Progresses.total(progress, PartitionProgress::getEvents);
    Reach reach = new Reach(frontier, drain, version, last.read() + rows, ingested);
    return Optional.of(Json.write(new Step(aggregation.tally().batch() + 1, pass, reach)));
  }

  @Override
  public boolean isExhausted() {
    return exhausted;
  }

  @Override
  public JavaRDD<InternalRow> read(String offset) {
    Step step = Json.read(offset, Step.class);
    Reach reach = step.reach();
    if (step.pass()) {
      int partitions = Integer.parseInt(run.spark().conf().get("spark.sql.shuffle.partitions"));
      JavaRDD<Block> blocks =
          pack(events.read(reach.version()), aggregation.packing(columns, false));
      return folding.pass(blocks, reach, partitions);
    }
    List<Commit> commits = unread(run, aggregation.tally().reach().version(), reach.version());
    packing = packing != null ? packing : aggregation.packing(columns, true);
    JavaRDD<Block> blocks =
        commits.isEmpty()
            ? JavaSparkContext.fromSparkContext(run.spark().sparkContext()).emptyRDD()
            : pack(events.rowsAddedBy(commits), packing);
    return folding.rows(blocks, List.of(reach));
  }

  @Override
  public Dataset<Row> transform(Dataset<Row> stream) {
    return folding.transform(stream);
  }

  @Override
  public void write(Dataset<Row> batch, String queryId, long batchId) {
    folding.write(batch, queryId, batchId);
  }

  private Head head() {
    if (end != null) {
      return end;
    }
    boolean complete = until != Until.STOPPED && run.upstream().finished().getAsBoolean();
    Head head = new Head(events.version(), Progresses.heartbeats(events.notes()).latest());
    if (!events.id().equals(run.eventsId())) {
      throw new Refusal("The table events was replaced by another. " + run.remedy());
    }
    end = complete ? head : null;
    return head;
  }

  /** Ingest's commits with events, after one version and up to another. */
  static List<Commit> unread(Run run, long after, long upTo) {
    List<Commit> commits = run.events().commits(after + 1, upTo);
    if (after > upTo || commits.stream().anyMatch(commit -> commit.operation().equals("RESTORE"))) {
      throw putBack(run);
    }
    return commits.stream()
        .filter(commit -> commit.note().isPresent() && commit.rowsAdded() > 0)
        .toList();
  }

  private static Refusal putBack(Run run) {
    return new Refusal("The table events was put back to an earlier version. " + run.remedy());
  }

  /** Tells upkeep which files are still needed. */
  private void keepFrom(long version) {
    if (version != bookmark) {
      Bookmarks.of(events).put(run.home().queryName(), version);
      bookmark = version;
    }
  }

  private JavaRDD<Block> pack(Dataset<Row> rows, Packer.Factory packers) {
    // An older version of the table may lack a column, which this fills with nulls.
    return Internals.rows(rows.to(columns)).mapPartitions(part -> packers.create().packAll(part));
  }
}
