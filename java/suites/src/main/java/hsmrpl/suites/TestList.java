package hsmrpl.suites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a list of tests, one a line: {@code Suite#test kind: reason}. */
final class TestList {
  private TestList() {}

  /** The listed tests of one suite. {@code kinds} is a pattern for the reasons that are allowed. */
  static Set<String> read(Path file, String kinds, String suite) throws IOException {
    Pattern entry = Pattern.compile("(\\w+)#(\\w+) +(?:" + kinds + "): \\S.*");
    Set<String> tests = new TreeSet<>();
    for (String line : Files.readAllLines(file)) {
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      Matcher parts = entry.matcher(line);
      if (!parts.matches()) {
        throw new IOException(file + ": expected `Suite#test " + kinds + ": reason`, not " + line);
      }
      if (parts.group(1).equals(suite)) {
        tests.add(parts.group(2));
      }
    }
    return tests;
  }
}
