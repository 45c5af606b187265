package hsmrpl.features;

import static hsmrpl.testkit.Ask.containers;
import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Setup;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

class AppPriorityTest extends Scenario {
  private final Setup upToFive =
      Cluster.hsmrpl().set(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 5);

  @Test
  void priorityGoesAheadOfSizeAndIsCapped() {
    start(upToFive, 1, 4);
    App small = wanting("a", 2);
    App urgent = cluster.app("a").priority(99).submit();
    urgent.ask(containers(100));

    run(1);

    assertEquals(asList(0, 4), asList(small.held(), urgent.held()));
    assertEquals(5, urgent.rmApp().getApplicationPriority().getPriority());
  }

  @Test
  void priorityDoesNotReachAcrossQueues() {
    start(upToFive, 1, 4);
    App plain = wanting("a", 100);
    App urgent = cluster.app("b").priority(5).submit();
    urgent.ask(containers(100));

    run(1);

    assertEquals(asList(2, 2), asList(plain.held(), urgent.held()));
  }

  @Test
  void anUpdateTakesEffectAndOutlivesAFailover() {
    start(upToFive.highlyAvailable(), 1, 4);
    App small = wanting("a", 5);
    App large = wanting("a", 100);

    large.updatePriority(3);
    run(1, large);
    assertEquals(asList(0, 4), asList(small.held(), large.held()));
    cluster.failOver();
    small.ask(containers(5));
    large.ask(containers(96));
    finishAll();
    run(1);

    assertEquals(asList(0, 4), asList(small.held(), large.held()));
    assertEquals(3, large.rmApp().getApplicationPriority().getPriority());
  }

  @Test
  void anUpdateThatCannotBeSavedFailsAndChangesNothing() {
    start(upToFive.highlyAvailable(), 1, 4);
    App app = wanting("a", 1);
    cluster.rm().getRMContext().getStateStore().updateFencedState();

    Exception failure = assertThrows(RuntimeException.class, () -> app.updatePriority(3));

    assertTrue(failure.getCause().getMessage().startsWith("Could not save the priority"));

    assertEquals(0, app.rmApp().getApplicationSubmissionContext().getPriority().getPriority());
  }
}
