package io.millrace.ingest.api;

/**
 * A team's own work on each decoded row, after the filter and the checks. The driver and each task
 * make one, through a public constructor that takes nothing or the {@code Config} of {@code
 * source.step-settings}. A row may be seen more than once, and must give the same each time.
 */
public interface Step {
  /** The columns that this step adds, as in {@code "country STRING, risk DOUBLE"}. */
  default String columns() {
    return "";
  }

  /**
   * Reads and changes one row.
   *
   * @return false to drop the record, which then counts as filtered
   * @throws Exception to make the record a reject. A {@code Refusal} fails the batch instead.
   */
  boolean apply(Fields event) throws Exception;
}
