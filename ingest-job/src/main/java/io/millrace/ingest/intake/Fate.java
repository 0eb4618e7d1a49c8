package io.millrace.ingest.intake;

/** What becomes of a Kafka record. */
public enum Fate {
  EVENT,
  REJECT,
  FILTERED
}
