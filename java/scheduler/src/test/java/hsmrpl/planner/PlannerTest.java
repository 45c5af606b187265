package hsmrpl.planner;

import static hsmrpl.planner.Planner.BARRED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.planner.Planner.Algorithm;
import org.junit.jupiter.api.Test;

class PlannerTest {
  private static final Planner SWARM = new Planner(Algorithm.SWARM, 1_000_000, 0);

  @Test
  void plansAroundBusyAndBarredNodes() {
    Plan plan = SWARM.plan(new int[][] {{10, 30}, {10, 12}, {10, BARRED}}, new int[] {0, 9});
    assertArrayEquals(new int[] {0, 1, 0}, plan.assignment());
    assertEquals(21, plan.makespan());
    assertEquals(21, plan.lowerBound());
  }

  @Test
  void onlyMinMinSplitsTheShortTasks() {
    int[][] times = {{3, 3}, {3, 3}, {2, 2}, {2, 2}, {2, 2}};
    for (Algorithm algorithm : Algorithm.values()) {
      Plan plan = new Planner(algorithm, 1_000_000, 0).plan(times);
      assertEquals(algorithm == Algorithm.MIN_MIN ? 7 : 6, plan.makespan(), algorithm.name());
      assertEquals(algorithm == Algorithm.SWARM ? 6 : 3, plan.lowerBound(), algorithm.name());
    }
  }

  @Test
  void namesWhatIsWrongWithATable() {
    assertRefused("task 1 does not have 2 times", new int[][] {{1, 2}, {3}});
    assertRefused("task 0 has a negative time", new int[][] {{1, -2}});
    assertRefused("task 1 is barred from every node", new int[][] {{1}, {BARRED}});
    assertRefused("is zero", new int[0][]);
  }

  private static void assertRefused(String cause, int[][] times) {
    String message =
        assertThrows(IllegalArgumentException.class, () -> SWARM.plan(times)).getMessage();
    assertTrue(message.contains(cause), message);
  }
}
