package io.millrace.e2e.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** A process whose output is captured, in files under {@code target/processes}. */
public final class Running implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private final Process process;
  private final Path out;
  private final Path err;

  private Running(ProcessBuilder command) throws IOException {
    Path logs = Files.createDirectories(Path.of("target", "processes"));
    Path folder = Files.createTempDirectory(logs, null).toAbsolutePath();
    out = folder.resolve("out.txt");
    err = folder.resolve("err.txt");
    process = command.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    process.getOutputStream().close();
  }

  public static Running start(ProcessBuilder command) {
    try {
      return new Running(command);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  /** Waits until either stream holds the text, and fails at once if the process ends first. */
  public Running awaitOutput(String text) {
    until(() -> !isAlive() || (out() + err()).contains(text));
    assertThat(out() + err()).contains(text);
    return this;
  }

  public Outcome await() {
    until(() -> !isAlive());
    return new Outcome(process.exitValue(), out(), err());
  }

  /** Sends SIGTERM, and waits for the end. */
  public Outcome terminate() {
    process.destroy();
    return await();
  }

  /** Sends SIGKILL, and waits for the end. */
  public Outcome kill() {
    close();
    return await();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private void until(BooleanSupplier condition) {
    try {
      Awaitility.await().atMost(PATIENCE).until(condition::getAsBoolean);
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("The process still runs, after:\n" + out() + err(), e);
    }
  }

  private static String read(Path file) {
    try {
      // The file may end in half a character, which Files.readString refuses.
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
