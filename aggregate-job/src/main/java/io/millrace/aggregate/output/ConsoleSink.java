package io.millrace.aggregate.output;

import io.millrace.common.sink.Batch;
import io.millrace.common.sink.Sink;
import java.util.List;

/** Prints the first results of each batch to the driver's standard output. */
record ConsoleSink(String name, boolean upserts) implements Sink {
  private static final int SHOWN = 100;

  @Override
  public void write(Batch batch) {
    List<String> rows =
        batch
            .rows()
            .drop(Batch.SEQUENCE, upserts ? Batch.SEQUENCE : Batch.DELETED)
            .toJSON()
            .takeAsList(SHOWN);
    // In one call, so that the batches of several aggregations do not mix.
    System.out.println(name + ", batch " + batch.id() + ":\n" + String.join("\n", rows));
  }
}
