/** What happens to a decoded row: a lookup, derived columns, a filter, checks and a team's step. */
@NullMarked
package io.millrace.ingest.shape;

import org.jspecify.annotations.NullMarked;
