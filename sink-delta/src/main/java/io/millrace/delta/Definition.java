package io.millrace.delta;

import static java.util.stream.Collectors.joining;

import io.millrace.common.SettingsException;
import io.millrace.common.settings.Settings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Makes a table what its settings and its writer's columns say. */
final class Definition {
  private final Table table;
  private final TableSpec spec;
  private final SparkSession spark;
  private final DeltaSink.Options options;

  Definition(Table table, DeltaSink.Options options) {
    this.table = table;
    this.spec = table.spec();
    this.spark = table.spark();
    this.options = options;
  }

  /** Checks the settings against the columns, and writes nothing. */
  void check(StructType columns) {
    requireColumns("partition-by", spec.partitionBy(), columns);
    requireColumns("cluster-by", spec.clusterBy(), columns);
    requireColumns("upsert keys", options.upsertKeys(), columns);
    blamingSettings(() -> Log.validate(spec.properties()));
  }

  void create(StructType columns) {
    Map<String, String> properties =
        Settings.flatten(Settings.reference("millrace-table-properties.all"));
    if (!options.upsertKeys().isEmpty()) {
      properties.putAll(Settings.flatten(Settings.reference("millrace-table-properties.upserted")));
    }
    properties.putAll(spec.defaultProperties());
    properties.putAll(Log.validate(spec.properties()));
    properties.put(Guards.OWNER, options.owner());
    List<String> partitionBy =
        spec.partitionBy().stream()
            .map(name -> Columns.find(columns, name).orElseThrow().name())
            .toList();
    blamingSettings(() -> table.log().create(columns.toNullable(), partitionBy, properties));
  }

  /** Applies changed properties and clustering, and registers the table's name. */
  void applySettings() {
    Log.State state = table.log().refresh();
    Map<String, String> changed = new HashMap<>(Log.validate(spec.properties()));
    changed.entrySet().removeAll(state.properties().entrySet());
    if (state.partitionBy().isEmpty() && !isClusteredAsWanted(state)) {
      String columns = spec.clusterBy().stream().map(Columns::quote).collect(joining(", "));
      alter("CLUSTER BY " + (columns.isEmpty() ? "NONE" : "(" + columns + ")"));
    }
    if (!changed.isEmpty()) {
      alter(
          changed.entrySet().stream()
              .map(property -> literal(property.getKey()) + " = " + literal(property.getValue()))
              .collect(joining(", ", "SET TBLPROPERTIES (", ")")));
    }
    spec.catalogName()
        .filter(name -> !spark.catalog().tableExists(name))
        .ifPresent(
            name ->
                blamingSettings(
                    () -> spark.catalog().createTable(name, table.folder().uri(), "delta")));
  }

  /** Adds the fields that the table lacks, at any depth. */
  void addColumns(StructType columns) {
    if (!Columns.compare(table.log().known().schema(), columns).added().isEmpty()) {
      blamingSettings(
          () ->
              spark
                  .createDataFrame(List.<Row>of(), columns.toNullable())
                  .write()
                  .format("delta")
                  .mode("append")
                  .option("mergeSchema", true)
                  .save(table.folder().uri()));
    }
  }

  private boolean isClusteredAsWanted(Log.State state) {
    List<String> stored =
        state.isClustered()
            ? table.delta(spark).detail().select("clusteringColumns").head().getList(0)
            : List.of();
    return Columns.sameNames(stored, spec.clusterBy());
  }

  private void alter(String change) {
    String name = "delta." + Columns.quote(table.folder().uri());
    blamingSettings(() -> spark.sql("ALTER TABLE " + name + " " + change));
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024") + "'";
  }

  private void requireColumns(String setting, List<String> names, StructType columns) {
    for (String name : names) {
      if (Columns.find(columns, name).isEmpty()) {
        throw new SettingsException(
            "The table %s has no column %s for its %s. %s"
                .formatted(
                    spec.name(),
                    name,
                    setting,
                    Settings.suggest(name, Arrays.asList(columns.fieldNames()))));
      }
    }
  }

  private void blamingSettings(Runnable change) {
    try {
      change.run();
    } catch (Exception e) { // Spark throws checked exceptions without declaring them.
      if (e instanceof AnalysisException || e instanceof IllegalArgumentException) {
        throw new SettingsException(
            "Delta does not take the columns or settings of the table %s: %s"
                .formatted(spec.name(), e.getMessage()),
            e);
      }
      throw e;
    }
  }
}
