package io.millrace.ingest.progress;

/**
 * What Kafka holds of one partition.
 *
 * @param stable the end of the committed records: an open transaction holds it back
 * @param end the end of all records
 */
public record Extent(
    String topic, String topicId, int partition, long earliest, long stable, long end) {}
