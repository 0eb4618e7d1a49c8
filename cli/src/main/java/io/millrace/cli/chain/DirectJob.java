package io.millrace.cli.chain;

import static java.util.stream.Collectors.joining;

import io.millrace.aggregate.AggregateJob;
import io.millrace.aggregate.Chores;
import io.millrace.aggregate.engine.Aggregation;
import io.millrace.aggregate.engine.Design;
import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.common.Progresses;
import io.millrace.common.Refusal;
import io.millrace.common.job.Interlude;
import io.millrace.common.job.Job;
import io.millrace.common.job.QueryHome;
import io.millrace.common.job.Until;
import io.millrace.common.schema.Progress;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.spark.Query;
import io.millrace.common.storage.Notes;
import io.millrace.common.storage.WriterLock;
import io.millrace.ingest.inlet.Inlet;
import io.millrace.ingest.inlet.InletSettings;
import io.millrace.ingest.inlet.Recovery;
import io.millrace.ingest.inlet.SideTables;
import io.millrace.ingest.intake.Intake;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Both stages in one query, with no {@code events} table between them. The decoder, the fold and
 * the sinks are those of the two jobs; the progress is kept in the checkpoint.
 */
public final class DirectJob {
  private static final String REMEDY =
      "A direct pipeline has no events to rebuild from: undo the change, or start it anew on"
          + " another storage.";

  private final SparkSession spark;
  private final Pipeline pipeline;
  private final QueryHome home;
  private final List<AggregationSettings> settings;

  public DirectJob(SparkSession spark, Pipeline pipeline) {
    this.spark = spark;
    this.pipeline = pipeline;
    this.home = QueryHome.direct(spark, pipeline);
    this.settings = AggregateJob.settings(pipeline, List.of());
  }

  /** Returns once the guards have passed and the tables exist. */
  public static Job start(SparkSession spark, Pipeline pipeline, Until until) {
    DirectJob job = new DirectJob(spark, pipeline);
    return Job.start(job.home.queryName(), control -> job.run(until, control));
  }

  /** Whether the pipeline's storage was written with {@code --direct}. */
  public static boolean wrote(SparkSession spark, Pipeline pipeline) {
    return heartbeats(QueryHome.direct(spark, pipeline)).latestNumber().isPresent();
  }

  private static Notes heartbeats(QueryHome home) {
    return Progresses.heartbeats(home.checkpoint().notes());
  }

  /** The progress before the batch that a crash cut short, or else the latest. */
  public static Progress committed(QueryHome home) {
    Notes notes = heartbeats(home);
    Optional<String> text =
        DirectFeed.Step.pending(home.checkpoint())
            .map(step -> notes.read(step.plan().sequence()))
            .orElseGet(notes::latest);
    if (text.isEmpty() && !home.checkpoint().isNew()) {
      throw new Refusal(
          "The checkpoint " + home.checkpoint() + " has lost its progress. " + REMEDY);
    }
    return text.map(Progresses::parse).orElseGet(Progresses::initial);
  }

  /** Runs the guards of a start, and writes nothing. */
  public void check(StructType columns) {
    SideTables.check(spark, pipeline, home, REMEDY);
    for (AggregationSettings one : settings) {
      Aggregation.check(new Design(spark, pipeline, one, columns), home, input(), REMEDY);
    }
  }

  /**
   * Goes on after Kafka has lost records.
   *
   * @param consent is shown the steps, and says whether to take them
   */
  public void recover(Predicate<List<String>> consent) {
    check(Intake.create(spark, pipeline).columns());
    try (WriterLock lock = home.lock()) {
      Recovery recovery = Recovery.plan(pipeline, committed(home));
      if (!recovery.steps().isEmpty() && DirectFeed.Step.pending(home.checkpoint()).isPresent()) {
        throw new Refusal(
            "Kafka has lost records of a batch that is half written. A direct pipeline cannot"
                + " finish it: start it anew on another storage.");
      }
      if (consent.test(recovery.steps())) {
        try (SideTables side = new SideTables(spark, pipeline, home, REMEDY)) {
          recovery.apply(side, heartbeats(home));
        }
      }
    }
  }

  /** Expires, compacts and vacuums the tables, and says what was done. */
  public String maintain() {
    return home.errand(
        "maintain",
        request -> {
          try (SideTables side = new SideTables(spark, pipeline, home, REMEDY)) {
            return maintain(side);
          }
        });
  }

  private void run(Until until, Job.Control control) {
    Intake intake = Intake.create(spark, pipeline);
    List<Aggregation> aggregations = new ArrayList<>();
    try (WriterLock lock = home.lock()) {
      open(intake, aggregations);
      Progress progress = committed(home);
      heartbeats(home).deleteAfter(progress.getSequence());
      try (SideTables side = new SideTables(spark, pipeline, home, REMEDY);
          Inlet inlet = new Inlet(spark, pipeline, until, side, heartbeats(home), progress)) {
        Interlude interlude =
            new Interlude(home, lock, request -> maintain(side), () -> expire(side));
        DirectFeed feed = new DirectFeed(inlet, intake, aggregations, until);
        new Query(spark, home.checkpoint(), feed, interlude, until, control)
            .run(home.queryName(), InletSettings.of(pipeline).trigger());
      }
    } finally {
      aggregations.forEach(Aggregation::close);
    }
  }

  private void open(Intake intake, List<Aggregation> opened) {
    int firstGroup = 0;
    for (AggregationSettings one : settings) {
      Design design = new Design(spark, pipeline, one, intake.columns());
      Aggregation aggregation = new Aggregation(design, home, firstGroup, input(), REMEDY);
      opened.add(aggregation);
      firstGroup += one.groups();
      if (aggregation.inherited()) {
        throw new Refusal(
            "The checkpoint %s is gone, but the table %s has results, which would be doubled. %s"
                .formatted(home.checkpoint(), one.name(), REMEDY));
      }
    }
  }

  /** The aggregations share one state, so it depends on them all. */
  private String input() {
    List<String> names = settings.stream().map(AggregationSettings::name).toList();
    return "Kafka, keyed by " + pipeline.sourceKey() + ", for the aggregations " + names;
  }

  private String maintain(SideTables side) {
    return Stream.concat(Stream.of(side.maintain()), chores().map(Chores::maintain))
        .collect(joining("\n"));
  }

  private void expire(SideTables side) {
    side.expire();
    chores().forEach(Chores::expire);
  }

  private Stream<Chores> chores() {
    return settings.stream().map(one -> new Chores(spark, pipeline, one));
  }
}
