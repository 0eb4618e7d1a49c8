/** Proves that each Kafka record is in exactly one place. */
@NullMarked
package io.millrace.ingest.audit;

import org.jspecify.annotations.NullMarked;
