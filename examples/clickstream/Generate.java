import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/**
 * Prints 600 visits to a shop, three by each user, as JSON lines that are a little out of order.
 */
class Generate {
  private static final Instant START = Instant.parse("2025-03-01T08:00:00Z");
  private static final List<String> FUNNEL = List.of("/", "/search", "/item", "/cart", "/paid");

  record Click(Instant arrival, String json) {}

  public static void main(String[] args) {
    Random random = new Random(1);
    List<Click> clicks = new ArrayList<>();
    for (int visit = 0; visit < 600; visit++) {
      Instant time = START.plusSeconds(visit * 30L);
      int step = random.nextInt(3);
      do {
        String page = FUNNEL.get(step++);
        Integer cents = page.equals("/paid") ? 500 + random.nextInt(9_500) : null;
        String json =
            "{\"user\": \"user-%s\", \"time\": \"%s\", \"page\": \"%s\", \"cents\": %s}"
                .formatted(visit % 200, time, page, cents);
        clicks.add(new Click(time.plusSeconds(random.nextInt(45)), json));
        time = time.plusSeconds(2 + random.nextInt(40));
      } while (step < FUNNEL.size() && random.nextInt(10) < 7);
    }
    clicks.sort(Comparator.comparing(Click::arrival));
    clicks.forEach(click -> System.out.println(click.json()));
  }
}
