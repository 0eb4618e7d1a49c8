package io.millrace.ingest.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.millrace.common.Refusal;
import io.millrace.common.SettingsException;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * A schema registry. An outage throws {@link Refusal}; a schema that is there, but is not valid
 * Avro, throws {@link SettingsException}.
 */
public final class Registry {
  private static final Map<RegistrySettings, Registry> SHARED = new ConcurrentHashMap<>();

  private final RegistrySettings settings;
  private final RestClient rest;

  /** An id never changes its schema. One that is unknown may yet be registered, and is not kept. */
  private final Map<SchemaId, Schema> known = new ConcurrentHashMap<>();

  private Registry(RegistrySettings settings) {
    this.settings = settings;
    rest = new RestClient(settings);
  }

  /** The one client that this JVM has for these settings. */
  public static Registry of(RegistrySettings settings) {
    return SHARED.computeIfAbsent(settings, Registry::new);
  }

  public Optional<Schema> schema(SchemaId id) {
    // A registry would answer these with a plain 404, as if its URL were wrong.
    if (id instanceof SchemaId.Serial serial
        && (serial.number() < 0 || serial.number() > Integer.MAX_VALUE)) {
      return Optional.empty();
    }
    Optional<Schema> schema =
        Optional.ofNullable(known.get(id))
            .or(() -> rest.call(id.path(), null).map(found -> parse(found, "schema " + id)));
    schema.ifPresent(found -> known.putIfAbsent(id, found));
    return schema;
  }

  /** The subject's newest version. */
  public Version latest() {
    String subject = settings.requiredSubject();
    JsonNode found =
        rest.call(subjectPath(subject) + "/versions/latest", null)
            .orElseThrow(
                () ->
                    new SettingsException(
                        "The registry at %s has no subject %s. Register it, or set"
                                .formatted(settings.url(), subject)
                            + " source.registry.subject or source.schema."));
    return new Version(found.path("id").asInt(), parse(found, "subject " + subject));
  }

  /** The schema's id under the subject. Only a schema that is missing needs the right to write. */
  public int register(Schema schema) {
    String path = subjectPath(settings.requiredSubject());
    JsonNode body = JsonNodeFactory.instance.objectNode().put("schema", schema.toString());
    return rest.call(path, body)
        .or(() -> rest.call(path + "/versions", body))
        .orElseThrow(() -> new Refusal("The registry did not take a schema at " + path + "."))
        .path("id")
        .asInt();
  }

  public record Version(int id, Schema schema) {}

  private Schema parse(JsonNode found, String name) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      return parse(found, name, parser, new HashSet<>());
    } catch (AvroRuntimeException e) {
      throw new SettingsException("The registry's " + name + " is not valid: " + e.getMessage(), e);
    }
  }

  /** The parser keeps the named types of each reference, for the schemas that follow it. */
  private Schema parse(JsonNode found, String name, Schema.Parser parser, Set<String> seen) {
    String type = found.path("schemaType").asText("AVRO");
    if (!type.equals("AVRO")) {
      throw new SettingsException("The registry's " + name + " is " + type + ", not Avro.");
    }
    for (JsonNode reference : found.path("references")) {
      String path =
          subjectPath(reference.path("subject").asText())
              + "/versions/"
              + reference.path("version").asInt();
      if (seen.add(path)) {
        JsonNode referred =
            rest.call(path + "?deleted=true", null)
                .orElseThrow(
                    () ->
                        new SettingsException(
                            "The registry's " + name + " refers to " + path + ", which is gone."));
        parse(referred, name, parser, seen);
      }
    }
    return parser.parse(found.path("schema").asText());
  }

  private static String subjectPath(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, UTF_8).replace("+", "%20");
  }
}
