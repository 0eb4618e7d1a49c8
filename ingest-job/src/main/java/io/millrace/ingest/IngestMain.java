package io.millrace.ingest;

import io.millrace.common.job.Submitted;
import io.millrace.ingest.inlet.InletSettings;

/** The ingest job under {@code spark-submit}: {@code CONF [--once] [--set key=value]...}. */
public final class IngestMain {
  private IngestMain() {}

  public static void main(String[] args) {
    Submitted.run(
        args,
        InletSettings::of,
        (spark, given) -> IngestJob.start(spark, given.pipeline(), given.until()));
  }
}
