package io.millrace.ingest.api;

import org.jspecify.annotations.Nullable;

/**
 * The columns of the row that a {@link Step} is looking at, valid during that call. Values are
 * boxed primitives, {@code String}, {@code byte[]}, {@code BigDecimal}, {@code Instant}, {@code
 * LocalDate}, {@code LocalDateTime}, {@code List}, and {@code Map} for both maps and structs.
 */
public interface Fields {
  @Nullable Object get(String column);

  /** Sets any column but those that ingest adds, such as {@code _key}. */
  void set(String column, @Nullable Object value);
}
