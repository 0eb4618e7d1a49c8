package io.millrace.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.common.storage.Folder;
import io.millrace.common.storage.Json;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.TreeMap;

/** How far each reader of a table has come. {@link Upkeep} leaves them what follows. */
public final class Bookmarks {
  private static final String SUFFIX = ".json";

  private final Folder folder;

  private Bookmarks(Folder folder) {
    this.folder = folder;
  }

  public static Bookmarks of(Table table) {
    return new Bookmarks(table.notes().child("bookmarks"));
  }

  /** Says that a reader needs nothing older than this version. */
  public void put(String reader, long version) {
    folder.write(file(reader), Json.write(new Bookmark(1, version)));
  }

  public void remove(String reader) {
    folder.delete(file(reader));
  }

  public Map<String, Long> all() {
    Map<String, Long> all = new TreeMap<>();
    for (String file : folder.names()) {
      if (file.endsWith(SUFFIX)) {
        String reader = URLDecoder.decode(file.substring(0, file.lastIndexOf(SUFFIX)), UTF_8);
        folder
            .read(file)
            .ifPresent(text -> all.put(reader, Json.read(text, Bookmark.class).version()));
      }
    }
    return all;
  }

  String location(String reader) {
    return folder + "/" + file(reader);
  }

  private static String file(String reader) {
    return URLEncoder.encode(reader, UTF_8) + SUFFIX;
  }

  private record Bookmark(int format, long version) {}
}
