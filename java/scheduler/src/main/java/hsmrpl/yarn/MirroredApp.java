package hsmrpl.yarn;

import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;

/** What the mirror needs of an attempt, beyond what Hadoop makes public. */
public interface MirroredApp {
  FSAppAttempt attempt();

  AppProfile profile();

  /** The priority given at submission or since. */
  int appPriority();

  /** Whether FairScheduler would call it starved, which lets it reserve nodes. */
  boolean isBelowShare();

  /** Whether either of its blacklists has ever had a name. */
  boolean hasBlacklisted();

  /**
   * Whether the call that asks for its master is still under way. The ResourceManager loses an app
   * whose master is granted within that call.
   */
  boolean isAskingForMaster();

  boolean isMaster(RMContainer container);

  /** Whether no limit on running apps holds it back. This searches a list. */
  boolean isRunnableInHadoop();

  /** From now on, reports its changes to this mirror; to none if null. Needs the app lock. */
  void reportTo(JobMirror job);
}
