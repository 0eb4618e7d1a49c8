package io.millrace.aggregate;

import io.millrace.aggregate.engine.Aggregation;
import io.millrace.aggregate.engine.Design;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.common.EventColumns;
import io.millrace.common.Progresses;
import io.millrace.common.Refusal;
import io.millrace.common.job.Interlude;
import io.millrace.common.job.Job;
import io.millrace.common.job.QueryHome;
import io.millrace.common.job.Until;
import io.millrace.common.schema.PartitionProgress;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.spark.Query;
import io.millrace.common.storage.Checkpoint;
import io.millrace.common.storage.WriterLock;
import io.millrace.delta.Table;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One aggregation, from its start to its end.
 *
 * <p>Without a checkpoint it begins with a pass over the whole {@code events} table, whose results
 * replace its tables. So a rebuild only has to delete the checkpoint, and a crash at any point
 * after that leads to the same pass again.
 */
final class Run {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);
  private static final Duration POLL = Duration.ofMillis(200);

  private final SparkSession spark;
  private final Pipeline pipeline;
  private final AggregationSettings settings;
  private final Upstream upstream;
  private final QueryHome home;
  private final Checkpoint checkpoint;
  private final Table events;
  private final Chores chores;
  private String eventsId = "";

  /** Whether to recompute, and what that may cost. */
  enum Start {
    RESUME,
    REBUILD,
    REBUILD_ACCEPTING_LOSS
  }

  Run(SparkSession shared, Pipeline pipeline, AggregationSettings settings, Upstream upstream) {
    this.spark = settings.partitions().isPresent() ? shared.newSession() : shared;
    settings
        .partitions()
        .ifPresent(count -> spark.conf().set("spark.sql.shuffle.partitions", count));
    this.pipeline = pipeline;
    this.settings = settings;
    this.upstream = upstream;
    this.home = QueryHome.aggregation(spark, pipeline, settings.name());
    this.checkpoint = home.checkpoint();
    this.events = Table.of(spark, pipeline, EventColumns.TABLE);
    this.chores = new Chores(spark, pipeline, settings);
  }

  void run(Start start, Until until, Job.Control control) {
    try (WriterLock lock = home.lock()) {
      Interlude interlude = new Interlude(home, lock, request -> chores.maintain(), chores::expire);
      if (until == Until.STOPPED && !events.exists() && checkpoint.isNew()) {
        LOG.info("{}: waiting for ingest to make the table events.", settings.name());
        if (!await(events::exists, interlude, control)) {
          return;
        }
      }
      eventsId = events.id();
      Design design = design();
      Optional<Step> sealed =
          start == Start.RESUME
              ? checkpoint.lastOffset(Step.class).filter(step -> step.reach().drained())
              : Optional.empty();
      if (sealed.isPresent()) {
        // This runs the guards, and finishes a drain that was cut short.
        stream(design, OptionalLong.empty(), Until.DRAINED, interlude, control);
        BooleanSupplier more = () -> ingested(events.version()) > sealed.get().reach().ingested();
        if (!await(until == Until.STOPPED ? more : upstream.finished(), interlude, control)
            || !more.getAsBoolean()) {
          return;
        }
        LOG.info("{} was drained, and more events have come: rebuilding it.", settings.name());
        design = design();
      }
      OptionalLong startAt = OptionalLong.empty();
      if (start != Start.RESUME || sealed.isPresent() || checkpoint.isNew()) {
        long version =
            sealed.isPresent()
                ? events.version()
                : upstream.versionAtStart().orElseGet(events::version);
        if (start != Start.REBUILD_ACCEPTING_LOSS) {
          refuseToDropResults();
        }
        checkpoint.delete();
        startAt = OptionalLong.of(version);
      }
      stream(design, startAt, until, interlude, control);
    }
  }

  /** Runs the guards of a start, and writes nothing. */
  void check(Design design) {
    eventsId = events.exists() ? events.id() : "";
    Aggregation.check(design, home, input(), remedy());
    checkpoint
        .lastOffset(Step.class)
        .ifPresent(step -> EventsFeed.unread(this, step.reach().version(), events.version()));
  }

  Optional<String> rebuildNeeded() {
    return Refusal.endingIn(remedy(), () -> check(design()));
  }

  private void stream(
      Design design, OptionalLong startAt, Until until, Interlude interlude, Job.Control control) {
    try (Aggregation aggregation = new Aggregation(design, home, 0, input(), remedy())) {
      // On a table that is still empty, streaming from its first commit comes to the same.
      OptionalLong passAt =
          startAt.stream()
              .filter(version -> version > 0 || aggregation.inherited())
              .map(version -> Math.max(version, 0))
              .findFirst();
      EventsFeed feed = new EventsFeed(this, aggregation, until, passAt);
      new Query(spark, checkpoint, feed, interlude, until, control)
          .run(home.queryName(), settings.trigger());
    }
  }

  /** A pass replaces the results, and can only bring back those whose events are still there. */
  private void refuseToDropResults() {
    Table results = Table.of(spark, pipeline, settings.name());
    Optional<String> madeFrom = results.note();
    if (madeFrom.isEmpty()) {
      return;
    }
    long version = events.version();
    long gone = ingested(version) - events.read(version).count();
    if (gone > 0 || !madeFrom.get().equals(input())) {
      throw new Refusal(
          "%s would be recomputed from the table events, but %s, and the results of what is gone would be dropped. To accept that, run `millrace rebuild CONF %s --yes`."
              .formatted(
                  settings.name(),
                  gone > 0
                      ? gone + " of its events have expired or were deleted"
                      : "its results came from another input",
                  settings.name()));
    }
  }

  private long ingested(long version) {
    return Progresses.total(
        Progresses.at(events.noteAt(version), Optional.empty()), PartitionProgress::getEvents);
  }

  private static boolean await(BooleanSupplier condition, Runnable meanwhile, Job.Control control) {
    control.ready();
    while (!condition.getAsBoolean()) {
      meanwhile.run();
      if (!control.pause(POLL)) {
        return false;
      }
    }
    return !control.isStopping();
  }

  private Design design() {
    return new Design(spark, pipeline, settings, events.schema());
  }

  private String input() {
    return "the table events with the id " + eventsId;
  }

  String remedy() {
    return "`millrace rebuild CONF " + settings.name() + "` recomputes it from the events.";
  }

  SparkSession spark() {
    return spark;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  Upstream upstream() {
    return upstream;
  }

  QueryHome home() {
    return home;
  }

  Table events() {
    return events;
  }

  String eventsId() {
    return eventsId;
  }
}
