/** Java records, generated Avro classes and generic records, to and from Avro's bytes. */
@NullMarked
package io.millrace.aggregate.codec;

import org.jspecify.annotations.NullMarked;
