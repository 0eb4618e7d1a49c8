package io.millrace.common.storage;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** Numbered texts, of which the newest few are kept. One process writes, any number read. */
public final class Notes {
  private static final int KEPT = 3;

  private final Folder folder;

  public Notes(Folder folder) {
    this.folder = folder;
  }

  /** A number may be written again. Numbers are not negative. */
  public void write(long number, String text) {
    folder.write(Long.toString(number), text);
    long[] upToThis = numbers().filter(other -> other <= number).sorted().toArray();
    for (int i = 0; i < upToThis.length - KEPT; i++) {
      folder.delete(Long.toString(upToThis[i]));
    }
  }

  public void deleteAfter(long number) {
    numbers().filter(other -> other > number).forEach(other -> folder.delete(Long.toString(other)));
  }

  public Optional<String> read(long number) {
    return folder.read(Long.toString(number));
  }

  public Optional<String> latest() {
    OptionalLong number = latestNumber();
    while (number.isPresent()) {
      Optional<String> text = read(number.getAsLong());
      if (text.isPresent()) {
        return text;
      }
      number = latestNumber(); // The writer has moved on since the listing.
    }
    return Optional.empty();
  }

  public OptionalLong latestNumber() {
    return numbers().max();
  }

  private LongStream numbers() {
    return folder.names().stream()
        .filter(name -> name.chars().allMatch(Character::isDigit))
        .mapToLong(Long::parseLong);
  }
}
