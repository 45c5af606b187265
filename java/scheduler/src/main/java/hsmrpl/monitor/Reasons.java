package hsmrpl.monitor;

import static hsmrpl.monitor.Words.amounts;
import static hsmrpl.monitor.Words.count;
import static hsmrpl.monitor.Words.duration;

import hsmrpl.QueueConfig.Policy;
import hsmrpl.Standing;
import hsmrpl.yarn.AppStanding;
import java.util.function.IntPredicate;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * Puts the kernel's obstacles into words. Hadoop's REST API shows diagnostics to anyone, so no
 * reason names an app, a user or a host, nor any queue but the app's own and those above it.
 */
public final class Reasons {
  private final FairScheduler scheduler;

  Reasons(FairScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** One sentence on an app that waits. */
  public String sentence(AppStanding app) {
    String wanted = app.lacksMaster ? "its master" : count(app.job.waitingTasks, "container");
    return "Waiting for " + wanted + ": " + cause(app) + ".";
  }

  /** Eq. 3's measure, with its unit. */
  public static String work(Policy policy, long work) {
    return policy == Policy.HSMRPL ? Words.memory(work) : count(work, "container");
  }

  /** The part of that sentence which follows the colon. */
  public String cause(AppStanding app) {
    Standing job = app.job;
    switch (job.obstacle) {
      case NOT_RUNNABLE:
        return runningAppLimit(app);
      case NO_NODES:
        return "the cluster has 0 live nodes";
      case NO_NODE_LARGE_ENOUGH:
        return "no node is large enough for " + amounts(job.size);
      case QUEUE_MAXIMUM:
        return "queue " + app.limitingQueue.getName() + " is at its maxResources" + shortfall(job);
      case MASTER_SHARE:
        return "the masters in " + app.leaf.getName() + " are at its maxAMShare" + shortfall(job);
      case STRICT_PLACES:
        return "it will run only on the hosts and racks that it names ("
            + job.count
            + "), and none has had room";
      case BLACKLIST:
        return "it has blacklisted " + count(job.count, "node") + ", and no other has had room";
      case EARLY_REDUCES:
        return "these are reduces, which would sit idle with " + count(job.count, "map") + " to go";
      case AWAITING_LOCAL_SLOT:
        return "it has held out for a node with its data for " + duration(job.count);
      case AWAITING_FAST_NODE:
        return "slow nodes have passed it over for "
            + duration(job.count)
            + ", as its last tasks will end sooner on faster ones";
      case BEHIND:
        return behind(app);
      case NO_ROOM:
        return "it is first in "
            + app.leaf.getName()
            + ", but no node has had room for "
            + amounts(job.size)
            + " on that queue's turn (the cluster has "
            + amounts(job.limit)
            + " free)";
      default:
        throw new IllegalArgumentException("no words for " + job.obstacle);
    }
  }

  /** The kernel knows only that the app may not run. Hadoop knows which limit that is. */
  private String runningAppLimit(AppStanding app) {
    for (FSQueue queue = app.leaf; queue != null; queue = queue.getParent()) {
      if (queue.getNumRunnableApps() >= queue.getMaxRunningApps()) {
        return "queue " + queue.getName() + atLimit(queue.getMaxRunningApps());
      }
    }
    int limit = scheduler.getAllocationConfiguration().getUserMaxApps(app.attempt.getUser());
    return limit == Integer.MAX_VALUE
        ? "a maxRunningApps limit has held it back"
        : "its user" + atLimit(limit);
  }

  private static String atLimit(int apps) {
    return " is at its maxRunningApps of " + apps;
  }

  /** Only the types that fall short, as the others may have no limit at all. */
  private static String shortfall(Standing job) {
    IntPredicate isShort = type -> job.size[type] > job.limit[type] - job.usage[type];
    return " (in use: "
        + amounts(job.usage, isShort)
        + "; limit: "
        + amounts(job.limit, isShort)
        + "; needed: "
        + amounts(job.size, isShort)
        + ")";
  }

  private static String behind(AppStanding app) {
    Standing job = app.job;
    String place =
        "it is behind "
            + count(job.count, "app")
            + " in "
            + app.leaf.getName()
            + ", at rank "
            + (job.count + 1)
            + " of "
            + job.outOf;
    if (!app.policy.ranksJobs()) {
      return place + (app.policy == Policy.FIFO ? " in FIFO order" : " in fair order");
    }
    return place
        + (app.priority == 0 ? " (" : " (priority " + app.priority + ", ")
        + "age "
        + duration(app.ageMs)
        + ", task time "
        + duration(job.taskMs)
        + ", work left "
        + work(app.policy, job.work)
        + ")";
  }
}
