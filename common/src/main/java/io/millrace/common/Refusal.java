package io.millrace.common;

import java.util.Optional;

/**
 * Going on could lose or double data, or the world is not as the job needs it. The message names
 * the cause and the way out; it is shown without a stack trace, and the exit status is 1.
 */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Refusal(String message) {
    super(message);
  }

  public Refusal(String message, Throwable cause) {
    super(message, cause);
  }

  /**
   * Runs guards, and gives the cause that they name for this remedy. Any other refusal is thrown.
   */
  public static Optional<String> endingIn(String remedy, Runnable guards) {
    try {
      guards.run();
      return Optional.empty();
    } catch (Refusal refusal) {
      String message = String.valueOf(refusal.getMessage());
      if (!message.endsWith(remedy)) {
        throw refusal;
      }
      return Optional.of(message.replace(remedy, ""));
    }
  }
}
