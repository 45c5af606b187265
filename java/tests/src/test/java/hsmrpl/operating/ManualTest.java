package hsmrpl.operating;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import hsmrpl.Standing.Obstacle;
import hsmrpl.monitor.Metric;
import hsmrpl.yarn.Settings;
import hsmrpl.yarn.Settings.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the manual's tables true. */
class ManualTest {
  @Test
  void everyMetricIsListedWithItsKind() throws IOException {
    assertEquals(
        Stream.of(Metric.values())
            .map(metric -> metric + " " + metric.kind.name().toLowerCase(Locale.ROOT))
            .collect(toList()),
        rows("monitoring.md", "[A-Z][a-z]\\w+")
            .map(row -> row[1] + " " + row[2])
            .collect(toList()));
  }

  @Test
  void everyObstacleIsListed() throws IOException {
    assertEquals(
        EnumSet.complementOf(EnumSet.of(Obstacle.NONE)),
        rows("monitoring.md", "[A-Z_]+").map(row -> Obstacle.valueOf(row[1])).collect(toSet()));
  }

  @Test
  void theListedDefaultsAreTheRealOnes() throws IOException {
    for (Key key : Key.values()) {
      String byDefault = Settings.DEFAULTS.get(key);
      if (byDefault != null) {
        List<String> listed =
            rows("settings.md", key.property()).map(it -> it[2]).collect(toList());
        assertEquals(byDefault, String.join(" and ", listed), key.property());
      }
    }
  }

  /** The table rows whose first cell is code that matches. Cells count from 1. */
  private static Stream<String[]> rows(String page, String firstCell) throws IOException {
    return Files.readAllLines(Paths.get("../../docs", page)).stream()
        .filter(line -> line.matches("\\| `" + firstCell + "` \\|.*"))
        .map(line -> line.replace("`", "").split(" ?\\| ?"));
  }
}
