package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import java.util.concurrent.locks.Lock;

/** What tests in other packages need of this one. */
public final class Internals {
  private Internals() {}

  public static boolean isRunnable(FSAppAttempt attempt) {
    return attempt.getQueue().isRunnableApp(attempt);
  }

  public static Lock readLock(FairScheduler scheduler) {
    return scheduler.getSchedulerReadLock();
  }
}
