/** The contract between a job and the places it writes to. */
@NullMarked
package io.millrace.common.sink;

import org.jspecify.annotations.NullMarked;
