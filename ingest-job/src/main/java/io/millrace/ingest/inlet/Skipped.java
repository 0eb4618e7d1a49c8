package io.millrace.ingest.inlet;

import io.millrace.common.Progresses;
import io.millrace.delta.Table;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/**
 * A row of the {@code skipped} table: offsets whose records are, or may be, in neither {@code
 * events} nor {@code rejects}.
 *
 * @param records how many of the range's records that is; for a gap, at most how many
 */
public record Skipped(
    String topic, int partition, long firstOffset, long lastOffset, long records, String reason) {
  public static final String TABLE = "skipped";

  public static final String FILTERED = "filtered";
  public static final String GAP = "gap";
  public static final String EXPIRED_EVENTS = "expired-events";
  public static final String EXPIRED_REJECTS = "expired-rejects";

  static final StructType COLUMNS =
      StructType.fromDDL(
          "topic string, partition int, first_offset bigint, last_offset bigint, records bigint,"
              + " reason string");

  public static List<Skipped> readAll(Table table) {
    return table.exists()
        ? table.read().collectAsList().stream().map(Skipped::of).toList()
        : List.of();
  }

  public String name() {
    return Progresses.name(topic, partition);
  }

  static Skipped of(Row row) {
    return new Skipped(
        row.getString(0),
        row.getInt(1),
        row.getLong(2),
        row.getLong(3),
        row.getLong(4),
        row.getString(5));
  }

  Row toRow() {
    return RowFactory.create(topic, partition, firstOffset, lastOffset, records, reason);
  }
}
