package hsmrpl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test kit itself, under Hadoop's own schedulers. */
class ClusterTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAppRunsFromSubmissionToItsEnd(boolean fair) {
    try (Cluster cluster = (fair ? Cluster.fair() : Cluster.capacity()).start()) {
      Node node = cluster.addNode("a", "/r", 4096, 4);
      App app = cluster.app("default").master(1024, 1).submit();
      assertFalse(app.isRunning());
      cluster.tick();
      assertTrue(app.isRunning());

      app.ask(Ask.containers(2).near(node));
      cluster.tick(2);
      List<Container> tasks = app.fetch();
      assertEquals(2, tasks.size());
      node.finish(tasks.get(0));
      cluster.tick();
      app.fetch();
      assertEquals(1, app.justFinished().size());
      assertEquals(2, app.held());

      app.finish();
      cluster.tick();
      assertEquals(RMAppState.FINISHED, app.rmApp().getState());
      assertEquals(4096, node.scheduled().getUnallocatedResource().getMemorySize());
    }
  }

  @Test
  void containersOutliveTwoFailovers() {
    try (Cluster cluster = Cluster.fair().highlyAvailable().start()) {
      cluster.addNode("a", "/r", 8192, 8);
      App managed = cluster.app("default").master(1024, 1).submit();
      App unmanaged = cluster.app("default").submit();
      cluster.tick();
      for (int round = 1; round <= 2; round++) {
        managed.ask(Ask.containers(1));
        unmanaged.ask(Ask.containers(1));
        cluster.tick(2);
        managed.fetch();
        unmanaged.fetch();
        Object before = cluster.scheduler();

        cluster.failOver();

        assertNotSame(before, cluster.scheduler());
        assertTrue(managed.isRunning() && unmanaged.isRunning());
        assertEquals(1 + round, managed.held());
        assertEquals(round, unmanaged.held());
      }
    }
  }

  @Test
  void settingsOutlastARefreshAndAFailover() {
    String key = YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES;
    try (Cluster cluster = Cluster.fair().set(key, 7).highlyAvailable().start()) {
      cluster.reload("");
      assertEquals(7, cluster.scheduler().getMaximumResourceCapability().getVirtualCores());

      cluster.refresh(key, 9);
      cluster.failOver();
      assertEquals(9, cluster.scheduler().getMaximumResourceCapability().getVirtualCores());
    }
  }

  @Test
  void aReloadedMaximumHolds() {
    try (Cluster cluster = Cluster.fair().start()) {
      cluster.addNodes(4, 2, 4096, 4);
      cluster.reload("<queue name='q'><maxResources>3072 mb, 3 vcores</maxResources></queue>");
      App app = cluster.app("q").submit();
      app.ask(Ask.containers(10));
      cluster.tick(3);
      assertEquals(3, app.held());

      app.kill();
      assertEquals(RMAppState.KILLED, app.rmApp().getState());
    }
  }
}
