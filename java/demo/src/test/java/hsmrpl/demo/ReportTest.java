package hsmrpl.demo;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class ReportTest {
  /**
   * A large job of 70 maps that ends at 60 s, and three small ones with no local map of 10 each.
   */
  private static Outcome outcome(int localMaps, long lastSmallFinishMs) {
    return new Outcome(
        Arrays.asList(
            new JobResult("large", 0, 60_000, localMaps, 70),
            new JobResult("first", 1_000, 11_000, 0, 10),
            new JobResult("second", 2_000, 22_000, 0, 10),
            new JobResult("third", 3_000, lastSmallFinishMs, 0, 10)),
        true);
  }

  private static Report against30Percent(Outcome ours) {
    Report report = new Report();
    report.add(Contender.STOCK, outcome(30, 93_000));
    report.add(Contender.HSMRPL, ours);
    return report;
  }

  @Test
  void twentyPointsAndAllSmallJobsAheadPass() {
    assertEquals(Collections.emptyList(), against30Percent(outcome(50, 59_999)).failedClaims());
  }

  @Test
  void nineteenPointsFail() {
    assertEquals(
        Collections.singletonList("hsmrpl's locality leads stock's by 19.0 points, not 20"),
        against30Percent(outcome(49, 33_000)).failedClaims());
  }

  @Test
  void oneSmallJobBehindTheLargeOneFails() {
    assertEquals(
        Collections.singletonList(
            "under hsmrpl only 2 of 3 small jobs finished ahead of the large one"),
        against30Percent(outcome(70, 60_001)).failedClaims());
  }

  @Test
  void goodResultsThatAreNotTheKernelsFail() {
    assertEquals(
        Collections.singletonList("Hadoop's code stood in for the kernel"),
        against30Percent(new Outcome(outcome(70, 33_000).jobs, false)).failedClaims());
  }

  @Test
  void theTableHasAColumnPerScheduler() {
    String table = against30Percent(outcome(70, 33_000)).table().replaceAll(" +", " ");
    assertTrue(table.contains("large 60 s 30 of 70 60 s 70 of 70\n"), table);
    assertTrue(table.contains("locality, all maps 30% 70%\n"), table);
    assertTrue(table.contains("small jobs, mean time 40 s 20 s\n"), table);
  }
}
