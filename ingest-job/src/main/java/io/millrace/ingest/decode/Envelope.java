package io.millrace.ingest.decode;

import io.millrace.common.SettingsException;
import io.millrace.ingest.registry.Registry;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** What a producer puts around the records of one schema, so that the decoders can read them. */
public record Envelope(Schema schema, byte[] prefix, List<Header> headers) {
  /** Registers the schema, where the framing needs its id. */
  public static Envelope of(Format format) {
    if (format.hasOwnDecoder()) {
      throw new SettingsException(
          "source.decoder names a format that Millrace cannot write. Send the records with the"
              + " topic's own producer.");
    }
    if (!format.framing().usesRegistry()) {
      Schema schema = format.schema();
      boolean plain = format.framing() == Framing.PLAIN;
      return new Envelope(
          schema, plain ? new byte[0] : SingleObjectDecoder.prefix(schema), List.of());
    }
    Registry registry = Registry.of(format.registry());
    Registry.Version version =
        format
            .pinned()
            .map(schema -> new Registry.Version(registry.register(schema), schema))
            .orElseGet(registry::latest);
    byte[] id = ConfluentDecoder.marked(version.id());
    return format.framing() == Framing.CONFLUENT
        ? new Envelope(version.schema(), id, List.of())
        : new Envelope(
            version.schema(),
            new byte[0],
            List.of(new RecordHeader(format.registry().idHeader(), id)));
  }
}
