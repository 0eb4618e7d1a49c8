import java.time.Instant;
import java.util.Random;

/**
 * Prints four hours of readings from five fridges. Fridge 2 warms up, and fridge 4 falls silent.
 */
class Generate {
  private static final Instant START = Instant.parse("2025-03-01T08:00:00Z");

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int minute = 0; minute < 240; minute++) {
      for (int fridge = 1; fridge <= 5; fridge++) {
        if (fridge == 4 && minute > 150) {
          continue;
        }
        int tenths = 35 + random.nextInt(10) + (fridge == 2 && minute / 60 == 1 ? 80 : 0);
        System.out.printf(
            "{\"sensor\": \"fridge-%s\", \"time\": \"%s\", \"celsius\": %s}%n",
            fridge, START.plusSeconds(minute * 60L), tenths / 10.0);
      }
    }
  }
}
