package com.example;

import com.typesafe.config.Config;
import io.millrace.aggregate.api.Aggregator;
import io.millrace.aggregate.api.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** Gives each visit its user's running total. The first process to see the page `trap` hangs. */
public final class Spending implements Aggregator<Spending.Visit, Spending.Total, Spending.Line> {
  public record Visit(String page, long cents) {}

  public record Total(long cents) {}

  public record Line(String page, long total) {}

  private final Path trapped;

  public Spending(Config settings) {
    trapped = Path.of(settings.getString("trapped"));
  }

  @Override
  public void onEvent(Visit visit, Context<Total, Line> user) {
    if (visit.page().equals("trap") && !Files.exists(trapped)) {
      hang();
    }
    long total = user.state().map(Total::cents).orElse(0L) + visit.cents();
    user.update(new Total(total));
    user.emit(new Line(visit.page(), total));
  }

  private void hang() {
    try {
      Files.writeString(trapped, Long.toString(ProcessHandle.current().pid()));
      new CountDownLatch(1).await();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
