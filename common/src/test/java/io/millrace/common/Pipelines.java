package io.millrace.common;

import com.typesafe.config.ConfigFactory;
import io.millrace.common.settings.Pipeline;
import java.nio.file.Path;

/** Pipelines for tests. */
public final class Pipelines {
  private Pipelines() {}

  /** A pipeline named {@code test} that keeps its data in the folder. */
  public static Pipeline in(Path folder, String settings) {
    return Pipeline.of(
        ConfigFactory.parseString("name = test, storage = data\n" + settings),
        folder.toAbsolutePath());
  }
}
