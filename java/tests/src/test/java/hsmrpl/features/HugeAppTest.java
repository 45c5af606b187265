package hsmrpl.features;

import static hsmrpl.testkit.Ask.containers;
import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Ask;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.junit.jupiter.api.Test;

/** An app past the limits of what the kernel is shown. */
class HugeAppTest extends Scenario {
  private static final int HUGE = 70_000;

  @Test
  void namesOfHostsThatAreNoNodesTakeNoKernelMemory() {
    List<Node> nodes = start(Cluster.hsmrpl(), 4, 2);
    App app = cluster.app("a").submit();
    Ask ask = containers(4).near(nodes.get(3)).onHost("late", 2).onlyOnItsHosts();
    for (int host = 0; host < HUGE; host++) {
      ask.onHost("nowhere" + host, 1);
    }

    app.ask(ask);
    assertEquals(2, scheduler().occupancy().counts);
    Node late = cluster.addNode("late", "/rack1", 2 * GB, 2);
    run(6, app);

    assertEquals(asList(2, 2), asList(nodes.get(3).running().size(), late.running().size()));
  }

  @Test
  void requestsAreShownAPartAtATimeAndInOrder() {
    start(Cluster.hsmrpl(), 1, 600);
    App app = cluster.app("a").submit();
    List<ResourceRequest> entries = new ArrayList<>();
    for (int id = 0; id < 5000; id++) {
      entries.addAll(containers(1).id(id).entries());
    }

    app.allocate(entries, emptyList());
    assertEquals(256, scheduler().occupancy().requests);
    run(3);

    List<Container> granted = app.fetch();
    assertEquals(600, granted.size());
    assertEquals(599, granted.get(599).getAllocationRequestId());
  }

  @Test
  void requestsThatCannotBeServedDoNotHideTheRestForEver() {
    start(Cluster.hsmrpl(), 1, 4);
    App app = cluster.app("a").submit();
    List<ResourceRequest> entries = containers(1).id(500).entries();
    for (int id = 0; id < 500; id++) {
      entries.addAll(containers(1).id(id).onRack("/gone", 1).onlyOnItsRacks().entries());
    }

    app.allocate(entries, emptyList());
    run(20);

    assertEquals(1, app.held());
  }

  @Test
  void requestsThatHaveBeenServedDoNotPileUp() {
    Node node = start(Cluster.hsmrpl(), 1, 1).get(0);
    App app = cluster.app("a").submit();

    for (int id = 0; id < 100; id++) {
      app.ask(containers(1).id(id));
      node.heartbeat();
      app.release(app.fetch());
    }

    assertEquals(100, scheduler().stats().grants());
    assertTrue(scheduler().occupancy().requests <= 33);
  }

  @Test
  void aHugeBlacklistTakesNoKernelMemoryAndStillHolds() {
    start(Cluster.hsmrpl(), 2, 2);
    App app = wanting("a", 4);
    long bytes = scheduler().occupancy().bytes;
    String[] names = new String[HUGE];
    Arrays.setAll(names, index -> "node" + (index + 1));

    app.blacklist(names);
    run(3, app);

    assertEquals(2, app.held());
    assertEquals(bytes, scheduler().occupancy().bytes);
  }
}
