package com.example.fraud;

import com.typesafe.config.Config;
import io.millrace.aggregate.api.Aggregator;
import io.millrace.aggregate.api.Context;
import java.time.Duration;
import java.time.Instant;

/** Flags a large charge that directly follows a tiny one, which is how a thief tries a card. */
public final class CardProbe
    implements Aggregator<CardProbe.Charge, CardProbe.Probe, CardProbe.Alert> {
  /** The fields in use. Only these are read and shuffled. */
  public record Charge(String shop, long cents) {}

  /** A card's state, while its last charge is a tiny one. */
  public record Probe(String shop) {}

  /** The result table's columns, after {@code key}. */
  public record Alert(Instant time, String probe, String shop, long cents) {}

  private static final long TINY_CENTS = 100;
  private static final Duration MEMORY = Duration.ofMinutes(10);

  private final long largeCents;

  public CardProbe(Config settings) {
    largeCents = settings.getLong("large-cents");
  }

  @Override
  public void onEvent(Charge charge, Context<Probe, Alert> card) {
    if (charge.cents() < TINY_CENTS) {
      card.update(new Probe(charge.shop()));
      card.setTimer(card.time().plus(MEMORY));
      return;
    }
    if (charge.cents() >= largeCents && card.state().isPresent()) {
      card.emit(new Alert(card.time(), card.state().get().shop(), charge.shop(), charge.cents()));
    }
    card.clear();
  }

  @Override
  public void onTimer(Context<Probe, Alert> card) {
    card.clear();
  }
}
