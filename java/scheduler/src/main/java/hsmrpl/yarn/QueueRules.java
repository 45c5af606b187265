package hsmrpl.yarn;

import hsmrpl.ClusterConfig;
import hsmrpl.QueueConfig;
import hsmrpl.QueueConfig.Delay;
import hsmrpl.QueueConfig.Policy;
import hsmrpl.yarn.Settings.Key;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.DominantResourceFairnessPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.FairSharePolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.FifoPolicy;

/** FairScheduler's settings and our own, in the kernel's terms. */
public final class QueueRules {
  private final FairScheduler scheduler;
  private final Settings settings;
  private final IntSupplier maxAssign;
  private final boolean setsAssignMultiple;
  private final boolean assignsMultiple;
  private final boolean assignsHalf;
  private final Delay delay;
  private final double nodeDelay;
  private final double rackDelay;
  private int seenMaxAssign;

  /** Reads the {@code yarn.scheduler.fair.*} settings, which hold until the next restart. */
  @SuppressWarnings("deprecation") // Continuous scheduling is deprecated, but still in use.
  public QueueRules(FairScheduler scheduler, Settings settings, IntSupplier maxAssign) {
    this.maxAssign = maxAssign;
    this.scheduler = scheduler;
    this.settings = settings;
    FairSchedulerConfiguration conf = scheduler.getConf();
    setsAssignMultiple = conf.get(FairSchedulerConfiguration.ASSIGN_MULTIPLE) != null;
    assignsMultiple = conf.getAssignMultiple();
    assignsHalf = conf.isMaxAssignDynamic();
    boolean byTime = scheduler.isContinuousSchedulingEnabled();
    nodeDelay =
        byTime
            ? scheduler.getNodeLocalityDelayMs()
            : Math.min(scheduler.getNodeLocalityThreshold(), 1);
    rackDelay =
        byTime
            ? scheduler.getRackLocalityDelayMs()
            : Math.min(scheduler.getRackLocalityThreshold(), 1);
    boolean delays = nodeDelay >= 0 && rackDelay >= 0;
    delay = !delays ? Delay.OFF : byTime ? Delay.MILLISECONDS : Delay.OFFERS_PER_NODE;
  }

  /** Why only Hadoop's own code can schedule this cluster; null if the kernel can. */
  public static String obstacle(FairScheduler scheduler) {
    if (Amounts.types() > ClusterConfig.MAX_RESOURCE_TYPES) {
      return "the cluster has more than " + ClusterConfig.MAX_RESOURCE_TYPES + " types of resource";
    }
    Class<?> byDefault =
        scheduler.getAllocationConfiguration().getDefaultSchedulingPolicy().getClass();
    return Stream.concat(
            Stream.of(byDefault),
            scheduler.getQueueManager().getQueues().stream()
                .map(queue -> queue.getPolicy().getClass()))
        .filter(
            policy ->
                policy != FairSharePolicy.class
                    && policy != FifoPolicy.class
                    && policy != DominantResourceFairnessPolicy.class)
        .map(policy -> "the allocation file names the custom policy " + policy.getName())
        .findFirst()
        .orElse(null);
  }

  /** Whether the limit on grants per heartbeat differs from when this was last asked. */
  boolean takeChange() {
    int old = seenMaxAssign;
    seenMaxAssign = maxAssign.getAsInt();
    return old != seenMaxAssign;
  }

  /** Delay scheduling counts even the entries of a request that are zero. */
  boolean keepsZeroCounts() {
    return delay != Delay.OFF;
  }

  ClusterConfig cluster() {
    Configuration conf = scheduler.getConf();
    long heartbeatMs =
        conf.getLong(
            YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS);
    ClusterConfig config = new ClusterConfig();
    config.resourceTypes = Amounts.types();
    config.heartbeatMs = (int) Math.max(1, Math.min(heartbeatMs, Integer.MAX_VALUE));
    config.reservableNodes = usable(scheduler.getReservableNodesRatio());
    config.sizeBasedWeight = scheduler.isSizeBasedWeight();

    return config;
  }

  QueueConfig queue(FSQueue queue) {
    QueueConfig config = new QueueConfig();
    config.weight = usable(queue.getWeight());
    config.minimum = Amounts.of(queue.getMinShare());
    config.maximum = Amounts.of(queue.getMaxShare());
    config.dominant = queue.getPolicy() instanceof DominantResourceFairnessPolicy;
    if (queue instanceof FSLeafQueue) {
      addLeafRules(queue, config);
    }
    return config;
  }

  private void addLeafRules(FSQueue leaf, QueueConfig config) {
    String name = leaf.getName();
    Policy policy = settings.policy(name);
    boolean limitsMasters = Math.abs(leaf.getMaxAMShare() + 1) >= 0.0001;
    config.masterShare = limitsMasters ? usable(leaf.getMaxAMShare()) : -1;
    config.policy = leaf.getPolicy() instanceof FifoPolicy ? Policy.FIFO : policy;
    config.planner = settings.planner(name);
    config.alpha = settings.exponent(Key.ALPHA, name);
    config.beta = settings.exponent(Key.BETA, name);
    config.gamma = settings.exponent(Key.GAMMA, name);
    config.delay = delay;
    config.nodeDelay = nodeDelay;
    config.rackDelay = rackDelay;
    config.batch = batch(policy);
  }

  private int batch(Policy policy) {
    int limit = Math.max(maxAssign.getAsInt(), QueueConfig.FILL);
    if (policy.ranksJobs() && !setsAssignMultiple) {
      return limit;
    }
    if (!assignsMultiple) {
      return 1;
    }
    return assignsHalf ? QueueConfig.HALF : limit;
  }

  /** Hadoop accepts negative, infinite and NaN ratios, which the kernel refuses. */
  private static float usable(float ratio) {
    return ratio > 0 ? Math.min(ratio, Float.MAX_VALUE) : 0;
  }
}
