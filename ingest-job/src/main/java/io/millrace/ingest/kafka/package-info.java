/** Asking Kafka what is there, and reading ranges of it. */
@NullMarked
package io.millrace.ingest.kafka;

import org.jspecify.annotations.NullMarked;
