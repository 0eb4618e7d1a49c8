package io.millrace.common.job;

/** When a job ends. */
public enum Until {
  /** It runs until it is stopped. */
  STOPPED,
  /** It handles what is there at its start. */
  CAUGHT_UP,
  /** It handles what is there, and then treats the input as complete. */
  DRAINED
}
