package io.millrace.aggregate.output;

import io.millrace.common.sink.Batch;
import io.millrace.common.sink.Sink;

/** Prints the first results of each batch to the driver's standard output. */
record ConsoleSink(String name, boolean upserts) implements Sink {
  private static final int SHOWN = 100;

  @Override
  public void write(Batch batch) {
    System.out.println(name + ", batch " + batch.id() + ":");
    batch.rows().drop(Batch.SEQUENCE, upserts ? Batch.SEQUENCE : Batch.DELETED).show(SHOWN, false);
  }
}
