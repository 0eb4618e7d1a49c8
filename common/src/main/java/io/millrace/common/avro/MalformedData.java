package io.millrace.common.avro;

/** Bytes or values that do not fit their schema. Bad data is common, so this has no stack trace. */
public final class MalformedData extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MalformedData(String message) {
    super(message, null, false, false);
  }
}
