/** A batch of Kafka records, read once and sorted into events, rejects and counts. */
@NullMarked
package io.millrace.ingest.inlet;

import org.jspecify.annotations.NullMarked;
