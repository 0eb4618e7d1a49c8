package io.millrace.common;

/**
 * A mistake in the pipeline file, a schema or the command line. The message names the subject, the
 * value and the remedy; it is shown without a stack trace, and the exit status is 2.
 */
public final class SettingsException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SettingsException(String message) {
    super(message);
  }

  public SettingsException(String message, Throwable cause) {
    super(message, cause);
  }
}
