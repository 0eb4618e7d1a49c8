package io.millrace.delta;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.row_number;

import io.millrace.common.sink.Batch;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Merges a batch of changes into a table by key. */
final class Upsert {
  private static final String RANK = "_millrace_rank";
  private static final String DELTA = "spark.databricks.delta.";

  private final Table table;
  private final List<String> keys;

  /** A merge takes its transaction id from the session, where no other write may find it. */
  private final SparkSession session;

  Upsert(Table table, List<String> keys) {
    this.table = table;
    this.keys = keys;
    this.session = table.privateSession();
  }

  /** The columns that are stored. */
  static StructType stored(StructType columns) {
    return new StructType(
        Arrays.stream(columns.fields())
            .filter(field -> !List.of(Batch.DELETED, Batch.SEQUENCE).contains(field.name()))
            .toArray(StructField[]::new));
  }

  /** What the changes make of an empty table. */
  Dataset<Row> survivors(Dataset<Row> changes) {
    return newest(changes).where(not(isDelete(changes, ""))).drop(Batch.DELETED);
  }

  void merge(Batch batch, @Nullable String note) {
    String message = Log.message(note);
    session.conf().set(DELTA + "write.txnAppId", batch.queryId());
    session.conf().set(DELTA + "write.txnVersion", batch.id());
    if (message == null) {
      session.conf().unset(DELTA + "commitInfo.userMetadata");
    } else {
      session.conf().set(DELTA + "commitInfo.userMetadata", message);
    }
    Column isDelete = isDelete(batch.rows(), Columns.SOURCE + ".");
    table
        .delta(session)
        .as(Columns.TARGET)
        .merge(complete(newest(batch.rows())).as(Columns.SOURCE), Columns.sameKey(keys))
        .whenMatched(isDelete)
        .delete()
        .whenMatched()
        .updateAll()
        .whenNotMatched(not(isDelete))
        .insertAll()
        .execute();
  }

  private Dataset<Row> newest(Dataset<Row> changes) {
    if (Columns.find(changes.schema(), Batch.SEQUENCE).isEmpty()) {
      return changes;
    }
    Column[] key = keys.stream().map(name -> col(Columns.quote(name))).toArray(Column[]::new);
    return changes
        .withColumn(
            RANK, row_number().over(Window.partitionBy(key).orderBy(col(Batch.SEQUENCE).desc())))
        .where(col(RANK).equalTo(1))
        .drop(RANK, Batch.SEQUENCE);
  }

  /** Gives the rows the table's shape, with null for the fields that they no longer have. */
  private Dataset<Row> complete(Dataset<Row> changes) {
    StructType columns = table.log().known().schema();
    return Columns.compare(changes.schema(), columns).added().isEmpty()
        ? changes
        : changes.sparkSession().createDataFrame(List.<Row>of(), columns).unionByName(changes, true);
  }

  private static Column isDelete(Dataset<Row> changes, String qualifier) {
    return Columns.find(changes.schema(), Batch.DELETED).isPresent()
        ? col(qualifier + Batch.DELETED).eqNullSafe(true)
        : lit(false);
  }
}
