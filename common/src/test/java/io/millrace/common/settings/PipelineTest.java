package io.millrace.common.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.common.Pipelines;
import io.millrace.common.SettingsException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineTest {
  @TempDir Path folder;

  @Test
  void relativePathsStartAtTheFileAndUrisStay() throws IOException {
    Pipeline pipeline = load("name = a, storage = data, checkpoints = \"s3a://bucket/c\"");

    assertThat(pipeline.storage()).isEqualTo(folder.resolve("data").toString());
    assertThat(pipeline.checkpoints()).isEqualTo("s3a://bucket/c");
  }

  @Test
  void overridesNeedNoQuotes() throws IOException {
    Pipeline pipeline =
        load(
            "name = a, storage = data, kafka.acks = 1",
            "kafka.bootstrap.servers=one:9092,two:9092",
            "kafka.client.id=a#b",
            "storage=hdfs://cluster/a",
            "jars=[\"/a.jar\", \"/b.jar\"]");

    assertThat(pipeline.kafka())
        .isEqualTo(
            Map.of("acks", "1", "bootstrap.servers", "one:9092,two:9092", "client.id", "a#b"));
    assertThat(pipeline.storage()).isEqualTo("hdfs://cluster/a");
    assertThat(pipeline.jars()).containsExactly("/a.jar", "/b.jar");
  }

  @Test
  void anUnknownKeyGetsTheNearestOne() {
    assertThatThrownBy(() -> Pipelines.in(folder, "agregations {}"))
        .isInstanceOf(SettingsException.class)
        .hasMessage("Unknown setting agregations. Did you mean aggregations?");
  }

  @Test
  void aLengthOfTimeNeedsItsUnit() {
    assertThatThrownBy(() -> Pipelines.in(folder, "retention = 30"))
        .hasMessageContaining("retention = 30: give a length of time");
  }

  @Test
  void secretsAreHiddenWhereverTheyStood() {
    Pipelines.in(
        folder,
        """
        kafka.sasl.jaas.config = "Login required username=\\"me\\" password=\\"in-jaas\\";"
        kafka.ssl.key.password = in-a-key
        spark.some.url = "https://me:in-a-url@example.org"
        source.key = user
        """);

    assertThat(Secrets.redact("user in-jaas in-a-key in-a-url"))
        .isEqualTo("user [hidden] [hidden] [hidden]");
  }

  private Pipeline load(String text, String... overrides) throws IOException {
    return Pipeline.load(Files.writeString(folder.resolve("a.conf"), text), List.of(overrides));
  }
}
