/** The pipeline file: loading it, checking it, and keeping its secrets. */
@NullMarked
package io.millrace.common.settings;

import org.jspecify.annotations.NullMarked;
