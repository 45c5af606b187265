package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.lang.reflect.Field;
import java.util.Collection;

/** Tells when Hadoop's preemption threads, which run in real time, have caught up. */
public final class PreemptionProbe {
  private PreemptionProbe() {}

  /** Whether no app waits for a search and no chosen container waits to be killed. */
  public static boolean isIdle(FairScheduler scheduler) {
    FSStarvedApps starved = scheduler.getContext().getStarvedApps();
    return ((Collection<?>) read(starved, "appsToProcess")).isEmpty()
        && scheduler.preemptionThread.getState() == Thread.State.WAITING
        && read(starved, "appBeingProcessed") == null
        && scheduler.getSchedulerApplications().values().stream()
            .allMatch(app -> app.getCurrentAppAttempt().getPreemptionContainerIds().isEmpty());
  }

  private static Object read(FSStarvedApps starved, String name) {
    try {
      Field field = FSStarvedApps.class.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(starved);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }
}
