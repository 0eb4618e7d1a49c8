/** How a job starts, runs its queries and stops. */
@NullMarked
package io.millrace.common.job;

import org.jspecify.annotations.NullMarked;
