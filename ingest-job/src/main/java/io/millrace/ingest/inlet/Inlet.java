package io.millrace.ingest.inlet;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.array;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;

import io.millrace.common.Micros;
import io.millrace.common.Progresses;
import io.millrace.common.Refusal;
import io.millrace.common.job.Until;
import io.millrace.common.schema.Progress;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.sink.KafkaOutput;
import io.millrace.common.spark.Gauges;
import io.millrace.common.spark.Packer;
import io.millrace.common.storage.Notes;
import io.millrace.ingest.intake.Intake;
import io.millrace.ingest.kafka.Cluster;
import io.millrace.ingest.kafka.RangeReader;
import io.millrace.ingest.kafka.Start;
import io.millrace.ingest.progress.Frontier;
import io.millrace.ingest.progress.Plan;
import io.millrace.ingest.progress.Planner;
import io.millrace.ingest.progress.Range;
import io.millrace.ingest.progress.RangeReport;
import io.millrace.ingest.progress.Survey;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes batches out of Kafka: plans them, reads them, stores what is not an event, and publishes
 * the progress. What becomes of the events is the caller's matter. It runs on the driver.
 */
public final class Inlet implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Inlet.class);

  private final SparkSession spark;
  private final Pipeline pipeline;
  private final InletSettings settings;
  private final Until until;
  private final SideTables side;
  private final Notes heartbeats;
  private final Frontier frontier;
  private final Cluster cluster;

  private Progress progress;

  /** A job that is to end asks Kafka once, so that its input and its idleness are fixed. */
  private Survey survey;

  /** Goes on from a committed progress. Refuses if Kafka has lost records since. */
  public Inlet(
      SparkSession spark,
      Pipeline pipeline,
      Until until,
      SideTables side,
      Notes heartbeats,
      Progress committed) {
    this.spark = spark;
    this.pipeline = pipeline;
    this.settings = InletSettings.of(pipeline);
    this.until = until;
    this.side = side;
    this.heartbeats = heartbeats;
    this.frontier = new Frontier(settings.idle());
    this.progress = committed;
    this.cluster = new Cluster(pipeline, settings.subscription());
    try {
      this.survey = cluster.survey();
      refuseLosses(survey, committed);
      noteMissingTopics();
      discover(committed.getSequence() == 0 ? settings.start() : Start.EARLIEST);
      side.takeBackUncommitted(progress);
      Metrics.publish(gauges(), progress);
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public static void refuseLosses(Survey survey, Progress progress) {
    List<Survey.Loss> losses = survey.losses(progress);
    if (!losses.isEmpty()) {
      throw new Refusal(
          losses.stream().map(Survey.Loss::description).collect(joining("; ", "", ". "))
              + SideTables.REMEDY);
    }
  }

  public Gauges gauges() {
    return Gauges.of(pipeline);
  }

  public Progress progress() {
    return progress;
  }

  /** The next batch, which may read nothing. Empty while a running job cannot reach Kafka. */
  public Optional<Plan> plan() {
    if (until == Until.STOPPED) {
      try {
        survey = cluster.survey();
      } catch (Refusal failure) {
        if (!Cluster.isOutage(failure)) {
          throw failure;
        }
        LOG.warn("{} Trying again.", failure.getMessage());
        return Optional.empty();
      }
      refuseLosses(survey, progress);
      discover(Start.EARLIEST);
    }
    return Optional.of(
        Planner.plan(progress, survey, pipeline.maxRecordsPerBatch(), until == Until.DRAINED));
  }

  /** Whether a job that is to end has nothing to read after this plan. */
  public boolean isLast(Plan plan) {
    return plan.size() == Planner.plan(progress, survey, Long.MAX_VALUE, false).size();
  }

  /** The progress after a plan that reads nothing: only the wall clock has moved. */
  public Progress afterSilence(Plan plan) {
    return frontier.after(progress, plan, List.of());
  }

  /** Reads the batch now, in one Spark job. */
  public Reading read(Plan plan, Intake intake, Packer.Factory packers) {
    int cores = spark.sparkContext().defaultParallelism();
    List<List<Range>> tasks = plan.split(settings.tasks().orElse(cores));
    RangeReader reader = cluster.reader();
    int rekeyParts = settings.rekeyTo().isPresent() ? cores : 0;
    return new Reading(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(tasks, Math.max(1, tasks.size()))
            .flatMap(ranges -> new ReadTask(ranges, reader, intake, packers.create(), rekeyParts)),
        reports -> frontier.after(progress, plan, reports));
  }

  /** Writes all but the events. It must come before their commit. */
  public void writeAside(Reading reading) {
    side.write(reading);
    settings.rekeyTo().ifPresent(topic -> rekey(reading, topic));
  }

  /** Moves on past a batch whose events are committed. */
  public void finish(Reading reading, long batchId) {
    publish(reading.progress());
    reading.close();
    if (!reading.reports().isEmpty()) {
      cluster.announce(survey.knownTo(progress));
      LOG.info(
          "ingest, batch {}: {} events, {} rejects, {} filtered in {} ms; {} to go; complete before {}",
          batchId,
          reading.count(RangeReport::events),
          reading.count(RangeReport::rejects),
          reading.count(RangeReport::filtered),
          reading.millis(),
          Progresses.total(progress, part -> part.getEndOffset() - part.getOffset()),
          Micros.text(progress.getCompleteBefore()));
    }
  }

  public void publish(Progress next) {
    heartbeats.write(next.getSequence(), Progresses.toJson(next));
    progress = next;
    Metrics.publish(gauges(), next);
  }

  @Override
  public void close() {
    cluster.close();
  }

  private void discover(Start start) {
    Progress found = Planner.discover(progress, survey, extent -> start.offset(cluster, extent));
    if (found.getSequence() != progress.getSequence()) {
      publish(found);
    }
  }

  private void noteMissingTopics() {
    if (survey.extents().isEmpty() && until == Until.DRAINED) {
      throw new Refusal("There is nothing to drain: Kafka has no " + settings.subscription() + ".");
    }
    survey
        .missing(settings.subscription().topics())
        .forEach(topic -> LOG.warn("The topic {} does not exist yet.", topic));
  }

  private void rekey(Reading reading, String topic) {
    Column[] position =
        Stream.of("topic", "partition", "offset")
            .map(name -> KafkaOutput.header("millrace.source." + name, col(name)))
            .toArray(Column[]::new);
    int parts = spark.sparkContext().defaultParallelism();
    KafkaOutput.send(
        RawRecords.frame(spark, Shuffle.of(reading.lane(Lane.REKEYED), parts))
            .select(
                col("key"), col("value"), concat(col("headers"), array(position)).as("headers")),
        pipeline.kafka(),
        topic);
  }
}
