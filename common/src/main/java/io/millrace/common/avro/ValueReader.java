package io.millrace.common.avro;

import org.jspecify.annotations.Nullable;

/** Reads one Avro value as Spark's rows hold it. */
interface ValueReader {
  @Nullable Object read(AvroInput in);
}
