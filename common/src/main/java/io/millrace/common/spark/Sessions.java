package io.millrace.common.spark;

import com.typesafe.config.Config;
import io.millrace.common.settings.Pipeline;
import io.millrace.common.settings.Settings;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Starts Spark for a pipeline. */
public final class Sessions {
  private Sessions() {}

  /**
   * What {@code spark-submit} or the cluster sets wins over the pipeline's {@code spark} block,
   * which wins over Millrace's defaults.
   */
  public static SparkSession start(Pipeline pipeline) {
    SparkConf conf = new SparkConf();
    fillIn(conf, pipeline.config().getConfig("spark"));
    conf.setIfMissing("spark.app.name", "millrace " + pipeline.name());
    fillIn(conf, Settings.reference("millrace-spark.everywhere"));
    if (conf.get("spark.master").startsWith("local")) {
      fillIn(conf, Settings.reference("millrace-spark.local"));
      conf.setIfMissing("spark.sql.warehouse.dir", pipeline.storage() + "/warehouse");
    }
    if (!pipeline.jars().isEmpty()) {
      Stream<String> submitted = Stream.of(conf.get("spark.jars", "")).filter(j -> !j.isEmpty());
      conf.set(
          "spark.jars",
          String.join(",", Stream.concat(submitted, pipeline.jars().stream()).toList()));
    }
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    if (!conf.contains("spark.sql.shuffle.partitions")) {
      spark.conf().set("spark.sql.shuffle.partitions", spark.sparkContext().defaultParallelism());
    }
    return spark;
  }

  private static void fillIn(SparkConf conf, Config block) {
    Settings.flatten(block)
        .forEach(
            (key, value) ->
                conf.setIfMissing(key.startsWith("spark.") ? key : "spark." + key, value));
  }
}
