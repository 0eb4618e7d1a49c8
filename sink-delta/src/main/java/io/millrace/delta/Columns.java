package io.millrace.delta;

import static org.apache.spark.sql.functions.col;

import io.millrace.common.FieldPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Names and compares columns. As in Delta, letter case does not count. */
final class Columns {
  static final String TARGET = "target";
  static final String SOURCE = "source";

  /**
   * How a writer's columns differ from a table's.
   *
   * @param added the paths of fields that the table lacks
   * @param changed a phrase for each field of another type
   */
  record Difference(List<String> added, List<String> changed) {}

  private Columns() {}

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static Optional<StructField> find(StructType columns, String name) {
    return FieldPath.find(columns, name).stream().mapToObj(columns::apply).findFirst();
  }

  static boolean sameNames(List<String> some, List<String> others) {
    return String.join("\n", some).equalsIgnoreCase(String.join("\n", others));
  }

  /** The condition of a merge, under which null equals null. */
  static Column sameKey(List<String> keys) {
    return keys.stream()
        .map(key -> col(TARGET + "." + quote(key)).eqNullSafe(col(SOURCE + "." + quote(key))))
        .reduce(Column::and)
        .orElseThrow();
  }

  static Difference compare(StructType stored, StructType wanted) {
    Difference difference = new Difference(new ArrayList<>(), new ArrayList<>());
    compare("", stored, wanted, difference);
    return difference;
  }

  private static void compare(String path, DataType stored, DataType wanted, Difference into) {
    if (stored instanceof StructType old && wanted instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        String inner = path.isEmpty() ? field.name() : path + "." + field.name();
        find(old, field.name())
            .ifPresentOrElse(
                same -> compare(inner, same.dataType(), field.dataType(), into),
                () -> into.added().add(inner));
      }
    } else if (stored instanceof ArrayType old && wanted instanceof ArrayType array) {
      compare(path + ".element", old.elementType(), array.elementType(), into);
    } else if (stored instanceof MapType old && wanted instanceof MapType map) {
      compare(path + ".key", old.keyType(), map.keyType(), into);
      compare(path + ".value", old.valueType(), map.valueType(), into);
    } else if (!stored.equals(wanted)) {
      into.changed()
          .add(
              "%s is %s in the table and %s now"
                  .formatted(path, stored.simpleString(), wanted.simpleString()));
    }
  }
}
