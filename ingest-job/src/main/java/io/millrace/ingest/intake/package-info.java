/** Gives each Kafka record its fate: an event, a reject, or filtered. */
@NullMarked
package io.millrace.ingest.intake;

import org.jspecify.annotations.NullMarked;
