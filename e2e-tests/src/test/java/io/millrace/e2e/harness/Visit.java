package io.millrace.e2e.harness;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The event of most tests, with the Kafka partition that it is sent to. */
public record Visit(int partition, String user, Instant time, String page, long cents) {
  public static final Instant NOON = Instant.parse("2024-03-01T12:00:00Z");

  public static final String SCHEMA =
      """
      {"type": "record", "name": "Visit", "fields": [
        {"name": "user", "type": "string"},
        {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "page", "type": "string"},
        {"name": "cents", "type": "long"}]}
      """;

  public static Visit at(int partition, String user, long secondsAfterNoon, String page) {
    return new Visit(partition, user, NOON.plusSeconds(secondsAfterNoon), page, 1);
  }

  /**
   * One visit a second from a start, each up to 50 s early, on random users and partitions. Many
   * tie on user and time.
   */
  public static List<Visit> shuffled(long seed, int count, int users, int partitions, long start) {
    Random random = new Random(seed);
    List<Visit> visits = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      visits.add(
          new Visit(
              random.nextInt(partitions),
              "user-" + random.nextInt(users),
              NOON.plusSeconds((start + i - random.nextInt(45)) / 5 * 5),
              "page-" + (start + i),
              random.nextInt(1000)));
    }
    return visits;
  }

  public String json() {
    return "{\"user\":\"%s\",\"time\":%d,\"page\":\"%s\",\"cents\":%d}"
        .formatted(user, time.toEpochMilli(), page, cents);
  }
}
