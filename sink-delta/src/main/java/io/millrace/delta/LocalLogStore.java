package io.millrace.delta;

import io.delta.storage.HDFSLogStore;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Delta's log store for local files, with a cheaper listing. Delta lists a table's log several
 * times a commit, and its own store asks for the status of every file, however old.
 */
public final class LocalLogStore extends HDFSLogStore {
  public LocalLogStore(Configuration conf) {
    super(conf);
  }

  @Override
  public Iterator<FileStatus> listFrom(Path first, Configuration conf) throws IOException {
    Path folder = first.getParent();
    String from = first.getName();
    String[] names =
        new File(folder.toUri().getPath()).list((parent, name) -> name.compareTo(from) >= 0);
    if (names == null) {
      return super.listFrom(first, conf); // It throws what Delta expects.
    }
    Arrays.sort(names);
    FileSystem files = first.getFileSystem(conf);
    List<FileStatus> found = new ArrayList<>();
    for (String name : names) {
      try {
        found.add(files.getFileStatus(new Path(folder, name)));
      } catch (FileNotFoundException trimmedMeanwhile) {
        // As if it had gone before the listing.
      }
    }
    return found.iterator();
  }
}
