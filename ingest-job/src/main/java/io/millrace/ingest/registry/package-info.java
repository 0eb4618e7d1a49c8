/** A client for the REST API of a Confluent-compatible schema registry. */
@NullMarked
package io.millrace.ingest.registry;

import org.jspecify.annotations.NullMarked;
