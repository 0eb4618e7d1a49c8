import java.time.Instant;
import java.util.List;
import java.util.Random;

/** Prints an hour of three services' logs. All have stray errors, and payments fails twice. */
class Generate {
  private static final Instant START = Instant.parse("2025-03-01T08:00:00Z");

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int second = 0; second < 3_600; second++) {
      for (String service : List.of("search", "basket", "payments")) {
        int minute = second / 60;
        boolean outage = service.equals("payments") && (minute == 10 || minute / 5 == 8);
        boolean error = outage || random.nextInt(50) == 0;
        System.out.printf(
            "{\"service\": \"%s\", \"time\": \"%s\", \"level\": \"%s\", \"message\": \"%s\"}%n",
            service,
            START.plusSeconds(second),
            error ? "ERROR" : "INFO",
            error ? "upstream timed out" : "request served");
      }
    }
  }
}
