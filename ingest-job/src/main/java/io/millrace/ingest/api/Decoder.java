package io.millrace.ingest.api;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Reads a format of a team's own. The driver and each task make one, through a public constructor
 * that takes nothing or the {@code Config} of {@code source.decoder-settings}. A record may be
 * decoded more than once, and must give the same each time.
 */
public interface Decoder {
  /**
   * Gives the fields of a record that has a value, as a map, a Java record or a bean. They are
   * checked against {@code source.schema} just as JSON is.
   *
   * @throws Exception to make the record a reject. A {@code Refusal} fails the batch instead.
   */
  Object decode(ConsumerRecord<byte[], byte[]> record) throws Exception;
}
