import java.time.Instant;
import java.util.Random;

/**
 * Prints ordinary charges on 100 cards, and six pairs of a tiny and a large one. Three are fraud.
 */
class Generate {
  private static final Instant START = Instant.parse("2025-03-01T08:00:00Z");

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int second = 0; second < 3_000; second++) {
      print("card-" + random.nextInt(100), second, "grocer", 200 + random.nextInt(60_000));
      if (second % 1_000 == 500) {
        // The large charge arrives first, but happened second.
        print("stolen-" + second / 1_000, second, "jeweller", 120_000);
        print("stolen-" + second / 1_000, second - 20, "kiosk", 50);
        // The tiny charge arrives first, but happened second.
        print("honest-" + second / 1_000, second, "kiosk", 50);
        print("honest-" + second / 1_000, second - 20, "jeweller", 120_000);
      }
    }
  }

  private static void print(String card, int second, String shop, int cents) {
    System.out.printf(
        "{\"card\": \"%s\", \"time\": \"%s\", \"shop\": \"%s\", \"cents\": %s}%n",
        card, START.plusSeconds(second), shop, cents);
  }
}
