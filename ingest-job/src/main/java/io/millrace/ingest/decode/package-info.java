/** Turns the bytes of a record's value into the fields of a row. */
@NullMarked
package io.millrace.ingest.decode;

import org.jspecify.annotations.NullMarked;
