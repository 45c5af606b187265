package hsmrpl.yarn;

import hsmrpl.QueueConfig.Policy;
import hsmrpl.Standing;
import hsmrpl.Standing.Obstacle;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;

/** An attempt's standing at one moment, with all that is needed to tell it without the lock. */
public final class AppStanding {
  public final FSAppAttempt attempt;
  public final Standing job;
  public final FSQueue leaf;
  public final Policy policy;
  public final int priority;
  public final boolean lacksMaster;

  /** The time since its first attempt came to this scheduler. */
  public final long ageMs;

  /** The queue that is at its maximum; else the leaf. */
  public final FSQueue limitingQueue;

  /** Rises with each container that the attempt gets. */
  public final int allocations;

  AppStanding(JobMirror mirror, Standing job, long now) {
    this.job = job;
    attempt = mirror.attempt();
    leaf = mirror.leaf().queue();
    policy = mirror.leaf().policy();
    priority = policy.ranksJobs() ? mirror.app.appPriority() : 0;
    lacksMaster = JobMirror.lacksMaster(attempt);
    ageMs = Math.max(now - mirror.app.profile().submitted, 0);
    allocations = mirror.allocations;
    QueueMirror limiting = mirror.leaf();
    while (job.obstacle == Obstacle.QUEUE_MAXIMUM && limiting.number != job.count) {
      limiting = limiting.parent;
    }
    limitingQueue = limiting.queue();
  }
}
