package hsmrpl.preflight;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Where things are on Hadoop's class path, which is this JVM's but for its first entry. */
final class Installation {
  private final List<String> entries =
      Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator));

  /** The jar that was run. */
  Path ownJar() {
    return Paths.get(entries.get(0));
  }

  /** The jars and folders that hold a resource, each once however many links lead to it. */
  List<Path> holdersOf(String resource) throws IOException {
    Set<Path> holders = new LinkedHashSet<>();
    for (String entry : entries.subList(1, entries.size())) {
      Path path = Paths.get(entry);
      try (URLClassLoader alone = new URLClassLoader(new URL[] {path.toUri().toURL()}, null)) {
        if (alone.findResource(resource) != null) {
          holders.add(path.toRealPath());
        }
      }
    }
    return new ArrayList<>(holders);
  }

  boolean isOwnJar(Path other) throws IOException {
    return Files.isSameFile(other, ownJar())
        || Files.isRegularFile(other)
            && Arrays.equals(Files.readAllBytes(other), Files.readAllBytes(ownJar()));
  }
}
