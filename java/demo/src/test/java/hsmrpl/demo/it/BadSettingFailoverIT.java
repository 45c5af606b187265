package hsmrpl.demo.it;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.demo.cluster.Child;
import hsmrpl.demo.cluster.Site;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class BadSettingFailoverIT {
  private static final String KEY = "yarn.scheduler.hsmrpl.policy";
  private static final String BAD_VALUE = "fastest";

  @Test
  void aBadValueStopsAFirstStartButNoRunningResourceManager() throws Exception {
    try (Site site = Sites.create(BadSettingFailoverIT.class, 2)) {
      HaCluster cluster = new HaCluster(site, 3);
      cluster.stock.set(KEY, BAD_VALUE);
      cluster.ours.set(KEY, BAD_VALUE);

      cluster.failOver();
      cluster.rmadmin("-refreshQueues");
      assertNamesTheValue(cluster.ours.log());
      // Back in standby, ours builds a new scheduler from the bad file, and then schedules with it.
      cluster.failOver();
      cluster.failOver();
      cluster.finishJob();

      cluster.ours.kill();
      Child firstStart = cluster.ours.launch();
      assertNotEquals(0, firstStart.await());
      assertNamesTheValue(firstStart.output());
    }
  }

  private static void assertNamesTheValue(String log) {
    assertTrue(
        Arrays.stream(log.split("\n"))
            .anyMatch(line -> line.contains(KEY) && line.contains(BAD_VALUE)),
        "a line of the log must name the key and its value");
  }
}
