package io.millrace.aggregate;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import io.millrace.aggregate.settings.AggregationSettings;
import io.millrace.common.settings.Pipeline;
import io.millrace.delta.Table;
import io.millrace.delta.Upkeep;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * The upkeep of an aggregation's tables. The caller holds the lock of the query that writes them.
 */
public final class Chores {
  private final Pipeline pipeline;
  private final Table results;
  private final Table late;

  public Chores(SparkSession spark, Pipeline pipeline, AggregationSettings settings) {
    this.pipeline = pipeline;
    this.results = Table.of(spark, pipeline, settings.name());
    this.late = Table.of(spark, pipeline, settings.lateTable());
  }

  /** Expires, compacts and vacuums, and says what was done. */
  public String maintain() {
    return Stream.concat(
            expire().stream(), Stream.of(results, late).filter(Table::exists).map(Upkeep::maintain))
        .collect(Collectors.joining("\n"));
  }

  public Optional<String> expire() {
    return pipeline
        .retention()
        .filter(retention -> late.exists())
        .map(Instant.now()::minus)
        .map(
            cutoff ->
                "%s: expired %d rows from before %s"
                    .formatted(late.name(), late.delete(col("time").lt(lit(cutoff))), cutoff));
  }
}
