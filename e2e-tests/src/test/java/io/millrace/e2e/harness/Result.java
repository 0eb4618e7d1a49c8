package io.millrace.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

/** How a command ended, and what it printed. */
public record Result(int status, String out, String err) {
  /** Asserts the exit status, and shows the output if it is another. */
  public Result hasStatus(int expected) {
    assertThat(status).as("exit status, after:%n%s%s", out, err).isEqualTo(expected);
    return this;
  }

  public Result succeeded() {
    return hasStatus(0);
  }
}
