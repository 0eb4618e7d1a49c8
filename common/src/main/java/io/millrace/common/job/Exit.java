package io.millrace.common.job;

import com.typesafe.config.ConfigException;
import io.millrace.common.Refusal;
import io.millrace.common.SettingsException;
import io.millrace.common.settings.Secrets;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Turns a failure into a message and an exit status. */
public final class Exit {
  public static final int DONE = 0;
  public static final int FAILED = 1;
  public static final int WRONG_USAGE = 2;

  private Exit() {}

  /** Prints the failure without secrets. Only one that nobody foresaw gets a stack trace. */
  public static int report(Throwable failure) {
    Optional<Throwable> foreseen = foreseen(failure);
    String text =
        foreseen.map(Throwable::getMessage).orElseGet(() -> unforeseen(failure).stripTrailing());
    System.err.println("millrace: " + Secrets.redact(text));
    return foreseen.isEmpty() || foreseen.get() instanceof Refusal ? FAILED : WRONG_USAGE;
  }

  /** The refusal or settings error that Spark and threads have wrapped, if there is one. */
  static Optional<Throwable> foreseen(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .filter(
            cause ->
                cause instanceof Refusal
                    || cause instanceof SettingsException
                    || cause instanceof ConfigException)
        .findFirst();
  }

  private static String unforeseen(Throwable failure) {
    return ExceptionUtils.getRootCauseMessage(failure)
        + "\n"
        + ExceptionUtils.getStackTrace(failure);
  }
}
