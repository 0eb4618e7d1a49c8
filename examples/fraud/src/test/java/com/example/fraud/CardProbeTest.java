package com.example.fraud;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.example.fraud.CardProbe.Alert;
import com.example.fraud.CardProbe.Charge;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.millrace.aggregate.testing.AggregatorDriver;
import io.millrace.aggregate.testing.AggregatorDriver.Keyed;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class CardProbeTest {
  private static final Config SETTINGS = ConfigFactory.parseString("large-cents = 50000");
  private static final Charge TINY = new Charge("kiosk", 50);
  private static final Charge LARGE = new Charge("jeweller", 50_000);
  private static final List<Keyed<Alert>> FLAGGED =
      List.of(new Keyed<>("card", new Alert(minute(2), "kiosk", "jeweller", 50_000)));

  private final AggregatorDriver<Charge, Alert> driver =
      AggregatorDriver.of(new CardProbe(SETTINGS));

  @Test
  void flagsALargeChargeAfterATinyOneWhicheverArrivesFirst() {
    driver.send("card", minute(2), LARGE).send("card", minute(1), TINY).drain();

    assertEquals(FLAGGED, driver.results());
  }

  @Test
  void passesALargeChargeBeforeATinyOne() {
    driver.send("card", minute(2), TINY).send("card", minute(1), LARGE).drain();

    assertEquals(List.of(), driver.results());
  }

  @Test
  void passesWhenAnOrdinaryChargeComesBetween() {
    driver.send("card", minute(1), TINY).send("card", minute(2), new Charge("grocer", 1_500));
    driver.send("card", minute(3), LARGE).drain();

    assertEquals(List.of(), driver.results());
  }

  @Test
  void remembersAProbeAcrossARestart() {
    driver.send("card", minute(1), TINY).advanceTo(minute(2));
    AggregatorDriver<Charge, Alert> restarted = driver.restart(new CardProbe(SETTINGS));

    assertEquals(FLAGGED, restarted.send("card", minute(2), LARGE).drain().results());
  }

  @Test
  void forgetsAProbeAfterTenMinutes() {
    driver.send("card", minute(1), TINY);

    assertEquals(1, driver.advanceTo(minute(11)).liveKeys());
    assertEquals(0, driver.advanceTo(minute(12)).liveKeys());
  }

  private static Instant minute(int minute) {
    return Instant.parse("2025-03-01T08:00:00Z").plusSeconds(60L * minute);
  }
}
