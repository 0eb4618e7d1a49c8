package io.millrace.common.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class SparkSessionsTest {
  @Test
  void countsTheCoresThatAClusterIsAskedFor() {
    SparkConf conf = new SparkConf(false).set("spark.executor.cores", "4");
    assertThat(SparkSessions.requestedCores(conf)).isEmpty();
    assertThat(SparkSessions.requestedCores(conf.set("spark.executor.instances", "3")))
        .hasValue(12);
    conf.set("spark.dynamicAllocation.enabled", "true");
    assertThat(SparkSessions.requestedCores(conf)).isEmpty();
    conf.set("spark.dynamicAllocation.maxExecutors", "5");
    assertThat(SparkSessions.requestedCores(conf)).hasValue(20);
    assertThat(SparkSessions.requestedCores(conf.set("spark.cores.max", "6"))).hasValue(6);
    assertThat(SparkSessions.requestedCores(conf.set("spark.default.parallelism", "7")))
        .hasValue(7);
  }
}
