/** What a team implements to fold its events. Plain Java, with no Spark types. */
@NullMarked
package io.millrace.aggregate.api;

import org.jspecify.annotations.NullMarked;
