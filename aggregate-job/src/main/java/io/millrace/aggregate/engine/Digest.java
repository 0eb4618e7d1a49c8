package io.millrace.aggregate.engine;

import io.millrace.aggregate.fold.Counts;
import io.millrace.aggregate.fold.Outcome;
import io.millrace.common.avro.AvroInput;
import io.millrace.common.avro.AvroOutput;
import java.util.Iterator;

/**
 * What the driver learns from one task's outcomes of one aggregation: the sum of their counts, and
 * when each group is due.
 */
final class Digest {
  private Digest() {}

  /** Takes a group and the time at which it is due. */
  interface Schedule {
    void set(int group, long due);
  }

  static byte[] of(Iterator<byte[]> outcomes) {
    AvroOutput output = new AvroOutput();
    Counts sum = Counts.ZERO;
    while (outcomes.hasNext()) {
      Outcome outcome = Outcome.fromBytes(outcomes.next());
      sum = sum.plus(outcome.change());
      if (outcome.due() != Outcome.SAYS_NOTHING) {
        output.writeLong(outcome.group());
        output.writeLong(outcome.due());
      }
    }
    output.writeLong(-1);
    sum.write(output);
    return output.toByteArray();
  }

  static Counts read(byte[] digest, Schedule schedule) {
    AvroInput input = new AvroInput().reset(digest);
    for (int group = input.readInt(); group >= 0; group = input.readInt()) {
      schedule.set(group, input.readLong());
    }
    return Counts.read(input);
  }
}
