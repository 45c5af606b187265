package hsmrpl.cases;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Ask;
import hsmrpl.testkit.Node;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.Container;

class PreemptionCasesTest extends Case {
  private static final String IMPATIENT =
      "<fairSharePreemptionTimeout>5</fairSharePreemptionTimeout>"
          + "<fairSharePreemptionThreshold>1</fairSharePreemptionThreshold>";

  /** YARN-3414 */
  @EveryPolicy
  void aQueueUnderACappedParentTakesFromItsSibling(String policy) {
    start(
        policy,
        "<queue name='q1'><maxResources>20480 mb, 20 vcores</maxResources>"
            + ("<queue name='a'/><queue name='b'>" + IMPATIENT + "</queue>")
            + "</queue>");
    cluster.addNodes(10, 5, 10 * GB, 10);
    App others = cluster.app("root.others").submit();
    obtain(others, 80);
    App sibling = cluster.app("root.q1.a").submit();
    obtain(sibling, 20);

    App woken = cluster.app("root.q1.b").submit();
    woken.ask(Ask.containers(10));
    preemptUntil(() -> sibling.held() <= 10);
    tickWithCalls(woken);

    assertEquals(asList(80, 10, 10), asList(others.held(), sibling.held(), woken.held()));
  }

  /** YARN-6432 */
  @EveryPolicy
  void preemptedSpaceGoesToTheStarvedAppWhoeverIsNextInOrder(String policy) {
    // The victim's side of the tree stays below its minimum, so the order always prefers it.
    start(
        policy,
        "<queue name='a'><queue name='victim'/>"
            + "<queue name='patient'><minResources>8192 mb, 8 vcores</minResources></queue>"
            + "<minResources>11264 mb, 11 vcores</minResources></queue>"
            + ("<queue name='b'>" + IMPATIENT + "</queue>"));
    cluster.addNode("a", "/r", 12 * GB, 12);
    App victim = cluster.app("root.a.victim").submit();
    obtain(victim, 12);
    victim.ask(Ask.containers(10));
    cluster.app("root.a.patient").submit().ask(Ask.containers(10));

    App starved = cluster.app("root.b").submit();
    starved.ask(Ask.containers(1));
    preemptUntil(() -> victim.held() < 12);
    cluster.nodes().forEach(Node::heartbeat);

    assertEquals(1, starved.held());
    assertEquals(11, victim.held());
  }

  /** YARN-2154 */
  @EveryPolicy
  void aLargeRequestTakesItsVictimsFromOneNodeAndSparesTheMaster(String policy) {
    start(policy, "<queue name='b'>" + IMPATIENT + "</queue>");
    cluster.addNodes(4, 4, 4 * GB, 4);
    App hog = cluster.app("root.a").master(GB, 1).submit();
    cluster.tick();
    obtain(hog, 15);

    App starved = cluster.app("root.b").submit();
    starved.ask(Ask.containers(1).sized(4 * GB, 1));
    preemptUntil(() -> hog.held() <= 12);
    cluster.tick();

    List<Container> granted = starved.fetch();
    assertEquals(1, granted.size());
    assertNotEquals(hog.master().getNodeId(), granted.get(0).getNodeId());
    assertTrue(hog.isRunning());
    assertEquals(12, hog.held());
  }

  private void start(String policy, String queues) {
    cluster =
        fillingNodes(policy)
            .set("yarn.scheduler.fair.preemption", true)
            .set("yarn.scheduler.fair.waitTimeBeforeKill", 0)
            .allocations(queues)
            .start();
  }

  /** The timeout passes. Then the clock stands still while Hadoop's threads pick and kill. */
  private void preemptUntil(BooleanSupplier done) {
    cluster.tick();
    cluster.clock().advance(6000);
    cluster.update();
    cluster.await("containers are preempted", done);
  }

  private void tickWithCalls(App app) {
    for (int second = 0; second < 3; second++) {
      cluster.tick();
      app.fetch();
    }
  }
}
