package io.millrace.ingest.intake;

import io.millrace.common.FieldPath;
import io.millrace.common.Refusal;
import java.util.OptionalInt;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Compares the columns of two versions of a schema. */
final class Evolution {
  private Evolution() {}

  /** Whether the newer has a field, at any depth, that the older lacks. */
  static boolean addsColumns(StructType older, StructType newer) {
    return adds(older, newer, "");
  }

  private static boolean adds(DataType older, DataType newer, String path) {
    if (older instanceof StructType before && newer instanceof StructType after) {
      boolean adds = false;
      for (StructField field : after.fields()) {
        OptionalInt known = FieldPath.find(before, field.name());
        String child = path.isEmpty() ? field.name() : path + "." + field.name();
        adds |=
            known.isEmpty()
                || adds(before.apply(known.getAsInt()).dataType(), field.dataType(), child);
      }
      return adds;
    }
    if (older instanceof ArrayType before && newer instanceof ArrayType after) {
      return adds(before.elementType(), after.elementType(), path);
    }
    if (older instanceof MapType before && newer instanceof MapType after) {
      return adds(before.valueType(), after.valueType(), path);
    }
    if (!older.equals(newer)) {
      throw new Refusal(
          "The registry's latest schema changes the field %s from %s to %s, and a column cannot"
                  .formatted(path, older.simpleString(), newer.simpleString())
              + " change its type. Pin the present columns with source.schema, or register a"
              + " version that gives the new type to a new field.");
    }
    return false;
  }
}
