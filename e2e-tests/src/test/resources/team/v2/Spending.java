package com.example;

import com.typesafe.config.Config;
import io.millrace.aggregate.api.Aggregator;
import io.millrace.aggregate.api.Context;
import org.apache.avro.reflect.AvroDefault;

/** The next version: it also counts each user's visits since the upgrade. */
public final class Spending implements Aggregator<Spending.Visit, Spending.Total, Spending.Line> {
  public record Visit(String page, long cents) {}

  public record Total(long cents, @AvroDefault("0") long visits) {}

  public record Line(String page, long total, Long visits) {}

  public Spending(Config settings) {}

  @Override
  public void onEvent(Visit visit, Context<Total, Line> user) {
    Total before = user.state().orElse(new Total(0, 0));
    Total now = new Total(before.cents() + visit.cents(), before.visits() + 1);
    user.update(now);
    user.emit(new Line(visit.page(), now.cents(), now.visits()));
  }
}
