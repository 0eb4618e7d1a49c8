package io.millrace.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.common.Pipelines;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Pipeline;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSpecTest {
  private static final Path FOLDER = Path.of("pipeline").toAbsolutePath();

  @Test
  void aTableIsUnderTheStorageUnlessMoved() {
    Pipeline pipeline = Pipelines.in(FOLDER, "tables.rejects.path = elsewhere");
    assertThat(TableSpec.of(pipeline, "events").path()).isEqualTo(FOLDER + "/data/tables/events");
    assertThat(TableSpec.of(pipeline, "rejects").path()).isEqualTo(FOLDER + "/elsewhere");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          evnts {}                                    | Did you mean events?
          events.partition = a                        | Did you mean partition-by?
          events { path = a, catalog-name = b }       | both path and catalog-name
          events { partition-by = a, cluster-by = b } | both partition-by and cluster-by
          events.properties.millrace.owner = me       | sets millrace.owner itself
          events.path = data/tables/rejects           | are both at
          """)
  void mistakesAreNamed(String settings, String message) {
    Pipeline pipeline = Pipelines.in(FOLDER, "tables." + settings);
    assertThatThrownBy(() -> TableSpec.check(pipeline, Set.of("events", "rejects")))
        .isInstanceOf(SettingsException.class)
        .hasMessageContaining(message);
  }
}
