package io.millrace.e2e.harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Avro's binary encoding, by Avro's own classes. */
public final class Avro {
  private Avro() {}

  /** A visit under a schema that starts with its four fields, and the values of any others. */
  public static byte[] encode(String schema, Visit visit, Object... more) {
    GenericRecord record = new GenericData.Record(new Schema.Parser().parse(schema));
    List<Object> values =
        new ArrayList<>(
            List.of(visit.user(), visit.time().toEpochMilli(), visit.page(), visit.cents()));
    values.addAll(List.of(more));
    IntStream.range(0, values.size()).forEach(field -> record.put(field, values.get(field)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new GenericDatumWriter<>(record.getSchema())
          .write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static GenericRecord decode(Schema schema, byte[] bytes) throws IOException {
    return new GenericDatumReader<GenericRecord>(schema)
        .read(null, DecoderFactory.get().binaryDecoder(bytes, null));
  }
}
