/** What a team implements to extend the ingest job from its own jar. */
@NullMarked
package io.millrace.ingest.api;

import org.jspecify.annotations.NullMarked;
