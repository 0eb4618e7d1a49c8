/** Small files beside tables and checkpoints, through which processes coordinate. */
@NullMarked
package io.millrace.common.storage;

import org.jspecify.annotations.NullMarked;
