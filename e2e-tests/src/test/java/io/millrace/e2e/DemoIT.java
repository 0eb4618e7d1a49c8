package io.millrace.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Outcome;
import io.millrace.e2e.harness.Cli;
import io.millrace.e2e.harness.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @Test
  void runsThroughALinkAndLeavesNothingBehind(@TempDir Path elsewhere, @TempDir Path temporary)
      throws IOException {
    Path link =
        Files.createSymbolicLink(elsewhere.resolve("a link"), Cli.HOME.resolve("bin/millrace"));
    ProcessBuilder command = Cli.command().command(link.toString(), "demo");
    command.directory(elsewhere.toFile());
    command
        .environment()
        .merge("MILLRACE_JAVA_OPTS", " -Djava.io.tmpdir=" + temporary, String::concat);

    try (Running demo = Running.start(command)) {
      Outcome result = demo.await().succeeded();

      assertThat(result.out())
          .contains("20,005  sent", "5  rejects", "20,000  events", "equal a plain computation");
      assertThat(result.err()).doesNotContainIgnoringCase("warn");
    }
    assertThat(elsewhere.toFile().list()).containsExactly("a link");
    assertThat(temporary).isDirectoryNotContaining("glob:**/millrace-*");
  }
}
