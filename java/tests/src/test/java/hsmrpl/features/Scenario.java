package hsmrpl.features;

import static hsmrpl.testkit.Ask.containers;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Node;
import hsmrpl.testkit.Setup;
import hsmrpl.yarn.Stats.Event;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.HsmrplScheduler;
import org.junit.jupiter.api.AfterEach;

/** A test with one cluster, at whose end the kernel must equal Hadoop's state. */
public abstract class Scenario {
  protected static final int GB = 1024;
  protected static final String POLICY = "yarn.scheduler.hsmrpl.policy";

  protected Cluster cluster;
  protected int expectedFaults;

  @AfterEach
  void kernelEqualsHadoop() {
    try (Cluster ending = cluster) {
      if (ending != null) {
        assertEquals(expectedFaults, scheduler().stats().count(Event.FAULT), "faults");
        assertEquals(emptyList(), scheduler().audit());
      }
    }
  }

  /** Starts a cluster of equal nodes, in racks of two, with one core per GB. */
  protected List<Node> start(Setup setup, int nodes, int gigabytes) {
    cluster = setup.start();
    return cluster.addNodes(nodes, 2, gigabytes * GB, gigabytes);
  }

  protected HsmrplScheduler scheduler() {
    return (HsmrplScheduler) cluster.scheduler();
  }

  /** An unmanaged app that has asked for so many containers of 1 GB. */
  protected App wanting(String queue, int count) {
    App app = cluster.app(queue).submit();
    app.ask(containers(count));
    return app;
  }

  /** Lets time pass, with each of these apps calling once a second. */
  protected void run(int seconds, App... apps) {
    for (int second = 0; second < seconds; second++) {
      cluster.tick();
      for (App app : apps) {
        app.fetch();
      }
    }
  }

  /** Ends all that runs on the nodes. */
  protected void finishAll() {
    cluster.nodes().forEach(node -> node.running().forEach(node::finish));
  }

  protected static String queue(String name, String... elements) {
    return "<queue name='" + name + "'>" + String.join("", elements) + "</queue>";
  }

  protected static String element(String name, Object value) {
    return "<" + name + ">" + value + "</" + name + ">";
  }
}
