package io.millrace.common.avro;

import static org.apache.avro.Schema.Type.BOOLEAN;
import static org.apache.avro.Schema.Type.BYTES;
import static org.apache.avro.Schema.Type.DOUBLE;
import static org.apache.avro.Schema.Type.ENUM;
import static org.apache.avro.Schema.Type.FIXED;
import static org.apache.avro.Schema.Type.FLOAT;
import static org.apache.avro.Schema.Type.INT;
import static org.apache.avro.Schema.Type.LONG;
import static org.apache.avro.Schema.Type.NULL;
import static org.apache.avro.Schema.Type.STRING;

import io.millrace.common.SettingsException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Resolves the types that hold no other values. */
final class Scalars {
  private Scalars() {}

  static ValueReader reader(Schema writer, Schema reader, String path) {
    ValueReader found = find(writer, reader);
    if (found == null) {
      throw mismatch(writer, reader, path);
    }
    return found;
  }

  /** Checks a value just as its reader would, but does not make it where that saves time. */
  static ValueReader checker(Schema writer, Schema reader, String path) {
    ValueReader full = reader(writer, reader, path);
    return switch (Kind.of(reader)) {
      case STRING ->
          in -> {
            in.skipText();
            return null;
          };
      case LONG, DOUBLE, BYTES, FIXED ->
          writer.getType() == INT
              ? full
              : in -> {
                Unresolved.skip(in, writer);
                return null;
              };
      default -> full;
    };
  }

  static SettingsException mismatch(Schema writer, Schema reader, String path) {
    return Schemas.unfit(
        path,
        "it was written as %s, which cannot be read as %s"
            .formatted(Kind.describe(writer), Kind.describe(reader)));
  }

  private static @Nullable ValueReader find(Schema writer, Schema reader) {
    Schema.Type written = writer.getType();
    boolean sized = written == STRING || written == BYTES;
    boolean sameFixed =
        written == FIXED
            && reader.getType() == FIXED
            && writer.getFixedSize() == reader.getFixedSize();
    Kind from = Kind.of(writer);
    Kind to = Kind.of(reader);
    boolean decimal = from == Kind.DECIMAL || from == Kind.BIG_DECIMAL;
    return switch (to) {
      case NULL -> written == NULL ? in -> null : null;
      case BOOLEAN -> written == BOOLEAN ? AvroInput::readBoolean : null;
      case INT -> written == INT ? AvroInput::readInt : null;
      case DATE -> from == Kind.INT || from == to ? AvroInput::readInt : null;
      case LONG ->
          written == INT ? in -> (long) in.readInt() : only(written == LONG, AvroInput::readLong);
      case FLOAT -> floats(written);
      case DOUBLE -> doubles(written);
      case STRING -> only(sized, AvroInput::readText);
      case BYTES -> only(sized, AvroInput::readBytes);
      case FIXED -> only(sameFixed, in -> in.readFixed(writer.getFixedSize()));
      case UUID -> only(sameFixed, Scalars::uuid);
      case DURATION -> only(sameFixed, Scalars::duration);
      case ENUM -> written == ENUM ? symbols(writer.getEnumSymbols(), reader) : null;
      case DECIMAL -> decimal ? decimals(writer, Decimals.type(reader)) : null;
      case BIG_DECIMAL -> only(decimal, in -> Decimals.text(Decimals.read(in, writer)));
      case TIME, TIMESTAMP, LOCAL_TIMESTAMP ->
          from == to || from == Kind.INT || from == Kind.LONG
              ? times(Unit.of(from == to ? writer : reader), written)
              : null;
      case ARRAY, MAP, RECORD, UNION -> null;
    };
  }

  private static @Nullable ValueReader only(boolean fits, ValueReader reader) {
    return fits ? reader : null;
  }

  private static @Nullable ValueReader floats(Schema.Type written) {
    return written == FLOAT
        ? AvroInput::readFloat
        : only(written == INT || written == LONG, in -> (float) in.readLong());
  }

  private static @Nullable ValueReader doubles(Schema.Type written) {
    if (written == FLOAT) {
      return in -> (double) in.readFloat();
    }
    return written == DOUBLE
        ? AvroInput::readDouble
        : only(written == INT || written == LONG, in -> (double) in.readLong());
  }

  private static ValueReader times(Unit unit, Schema.Type written) {
    return written == INT ? in -> unit.toMicros(in.readInt()) : in -> unit.toMicros(in.readLong());
  }

  private static ValueReader decimals(Schema writer, DecimalType type) {
    return in -> Decimals.fit(Decimals.read(in, writer), type);
  }

  private static ValueReader symbols(List<String> written, Schema reader) {
    @Nullable UTF8String[] texts =
        written.stream()
            .map(symbol -> reader.hasEnumSymbol(symbol) ? symbol : reader.getEnumDefault())
            .map(UTF8String::fromString)
            .toArray(UTF8String[]::new);
    return in -> {
      int symbol = in.readChoice(texts.length);
      if (texts[symbol] == null) {
        throw new MalformedData(written.get(symbol) + " is not a symbol of " + reader.getName());
      }
      return texts[symbol];
    };
  }

  private static UTF8String uuid(AvroInput in) {
    ByteBuffer bytes = ByteBuffer.wrap(in.readFixed(2 * Long.BYTES));
    return UTF8String.fromString(new UUID(bytes.getLong(), bytes.getLong()).toString());
  }

  private static GenericInternalRow duration(AvroInput in) {
    Object[] parts = new Object[Schemas.DURATION.size()];
    for (int i = 0; i < parts.length; i++) {
      parts[i] =
          Integer.toUnsignedLong((int) AvroOutput.INT.get(in.array(), in.skip(Integer.BYTES)));
    }
    return new GenericInternalRow(parts);
  }
}
