/** Avro's binary encoding to and from Spark's rows, with no object model between them. */
@NullMarked
package io.millrace.common.avro;

import org.jspecify.annotations.NullMarked;
