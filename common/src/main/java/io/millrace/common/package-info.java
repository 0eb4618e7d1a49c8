/** The errors that users see, and the columns that both jobs know. */
@NullMarked
package io.millrace.common;

import org.jspecify.annotations.NullMarked;
