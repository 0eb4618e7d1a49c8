package io.millrace.e2e.harness;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A row of the tests' aggregation, and the plain computation that it must equal. */
public record Session(
    String key, Instant start, Instant end, long visits, long cents, String first, String last) {
  public static final Duration GAP = Duration.ofMinutes(2);

  /** The aggregation's block. */
  public static final String SETTINGS =
      """
      type = sessions
      gap = 2m
      measures { visits = count, cents = "sum(cents)", first = "first(page)", last = "last(page)" }
      """;

  /** The sessions of visits that are listed in the order of sending. */
  public static List<Session> of(List<Visit> visits) {
    List<Session> sessions = new ArrayList<>();
    Map<String, Session> open = new HashMap<>();
    for (Visit visit :
        visits.stream().sorted(comparing(Visit::time).thenComparing(Visit::partition)).toList()) {
      Session last = open.get(visit.user());
      if (last != null && last.endsBefore(visit)) {
        sessions.add(open.remove(visit.user()));
      }
      open.merge(visit.user(), of(visit), Session::then);
    }
    sessions.addAll(open.values());
    return sorted(sessions);
  }

  public static Session of(Visit only) {
    return new Session(
        only.user(), only.time(), only.time(), 1, only.cents(), only.page(), only.page());
  }

  public boolean endsBefore(Visit next) {
    return next.time().isAfter(end.plus(GAP));
  }

  public Session then(Session later) {
    return new Session(
        key, start, later.end, visits + later.visits, cents + later.cents, first, later.last);
  }

  public static List<Session> read(Dataset<Row> table) {
    return sorted(table.collectAsList().stream().map(Session::of).toList());
  }

  public static Session of(Row row) {
    return new Session(
        row.getAs("key"),
        row.getAs("start_time"),
        row.getAs("end_time"),
        row.<Long>getAs("visits"),
        row.<Long>getAs("cents"),
        row.getAs("first"),
        row.getAs("last"));
  }

  static List<Session> sorted(List<Session> sessions) {
    return sessions.stream().sorted(comparing(Session::key).thenComparing(Session::start)).toList();
  }
}
