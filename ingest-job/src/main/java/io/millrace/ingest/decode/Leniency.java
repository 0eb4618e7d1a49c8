package io.millrace.ingest.decode;

import io.millrace.common.avro.Unions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/**
 * Where the columns follow a registry, no version is the law for the others. This makes a reader's
 * schema with the same columns that takes whatever those can hold: a field may be missing or null,
 * and an enum has the writer's symbols too.
 */
final class Leniency {
  private static final Schema NULL = Schema.create(Schema.Type.NULL);

  private Leniency() {}

  static Schema reader(Schema reader, Schema writer) {
    boolean related =
        writer.getType() == Schema.Type.RECORD
            && reader.getFields().stream().anyMatch(field -> writer.getField(field.name()) != null);
    return related ? loosen(reader, writer) : reader;
  }

  private static Schema loosen(Schema reader, Schema writer) {
    if (reader.isUnion()) {
      return Schema.createUnion(
          reader.getTypes().stream().map(type -> loosen(type, writer)).toList());
    }
    List<Schema> members = Unions.members(writer);
    Schema match =
        members.stream()
            .filter(member -> member.getType() == reader.getType())
            .filter(member -> members.size() == 1 || member.getName().equals(reader.getName()))
            .findFirst()
            .orElse(null);
    if (match == null) {
      return reader;
    }
    return switch (reader.getType()) {
      case RECORD -> withAliases(reader, record(reader, match));
      case ENUM -> withAliases(reader, symbols(reader, match));
      case ARRAY -> Schema.createArray(loosen(reader.getElementType(), match.getElementType()));
      case MAP -> Schema.createMap(loosen(reader.getValueType(), match.getValueType()));
      default -> reader;
    };
  }

  private static Schema record(Schema reader, Schema writer) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Schema.Field field : reader.getFields()) {
      Schema.Field written = writer.getField(field.name());
      if (written == null && field.hasDefaultValue()) {
        fields.add(new Schema.Field(field, field.schema()));
        continue;
      }
      Schema type = written == null ? field.schema() : loosen(field.schema(), written.schema());
      Schema optional =
          Schema.createUnion(
              Stream.concat(Stream.of(NULL), Unions.members(type).stream()).toList());
      Schema.Field loose =
          new Schema.Field(field.name(), optional, null, Schema.Field.NULL_DEFAULT_VALUE);
      field.aliases().forEach(loose::addAlias);
      fields.add(loose);
    }
    return Schema.createRecord(reader.getFullName(), null, null, false, fields);
  }

  private static Schema symbols(Schema reader, Schema writer) {
    return Schema.createEnum(reader.getFullName(), null, null, writer.getEnumSymbols());
  }

  private static Schema withAliases(Schema original, Schema copy) {
    original.getAliases().forEach(copy::addAlias);
    return copy;
  }
}
