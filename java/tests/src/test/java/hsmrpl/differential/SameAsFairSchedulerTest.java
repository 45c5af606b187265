package hsmrpl.differential;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import hsmrpl.audit.Books;
import hsmrpl.testkit.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Policy {@code fair} must grant and reserve exactly as FairScheduler does. The system properties
 * {@code hsmrpl.seed} and {@code hsmrpl.histories} choose other or more histories.
 */
class SameAsFairSchedulerTest {
  static LongStream seeds() {
    long first = Long.getLong("hsmrpl.seed", 1);
    return LongStream.range(first, first + Long.getLong("hsmrpl.histories", 20));
  }

  boolean withGpus() {
    return false;
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aRandomHistoryGivesTheSameGrants(long seed) throws IOException {
    List<String> stock = new History(seed, withGpus()).transcript(Cluster.fair(), cluster -> {});
    List<String> ours =
        new History(seed, withGpus()).transcript(Cluster.hsmrpl("fair"), Books::assertBalanced);

    assertTrue(stock.stream().anyMatch(line -> line.contains("holds [app")), "nothing was granted");
    for (int line = 0; line < stock.size(); line++) {
      if (!stock.get(line).equals(ours.get(line))) {
        Path past = Paths.get("target", getClass().getSimpleName() + "-" + seed + ".txt");
        Files.write(past, stock.subList(0, line));
        fail(
            String.format(
                "Seed %d, after the history in %s%n  stock: %s%n  ours:  %s",
                seed, past.toAbsolutePath(), stock.get(line), ours.get(line)));
      }
    }
  }
}
