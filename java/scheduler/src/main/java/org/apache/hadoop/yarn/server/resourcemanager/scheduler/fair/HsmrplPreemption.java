package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import hsmrpl.yarn.JobMirror;
import hsmrpl.yarn.Mirror;
import hsmrpl.yarn.QueueMirror;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Tells Hadoop's preemption thread which apps to preempt for. Leaves in fair or FIFO order are left
 * to Hadoop's own rules.
 *
 * <p>Those rules level the apps of a leaf, which would undo the order by rank. So in a ranked leaf
 * it is the leaf that starves, and its best-ranked apps get what it is owed. An app that Hadoop
 * would call starved may also take from worse-ranked siblings that are above an equal share.
 *
 * <p>Like Hadoop, this counts what to preempt in memory alone.
 */
final class HsmrplPreemption {
  /** The thread holds up heartbeats while it searches, so one update gives it only so many apps. */
  private static final int MAX_CLAIMS_PER_LEAF = 16;

  private final FairScheduler scheduler;
  private final Mirror mirror;
  private final HsmrplSearchBudget budget = new HsmrplSearchBudget();
  private Map<FSQueue, RankedLeaf> ranked = new LinkedHashMap<>();

  /** A leaf that has appeared since lacked nothing then. */
  private long lastUpdate;

  private int rounds;

  HsmrplPreemption(FairScheduler scheduler, Mirror mirror) {
    this.scheduler = scheduler;
    this.mirror = mirror;
    lastUpdate = scheduler.getClock().getTime();
  }

  static boolean isBelow(FairScheduler scheduler, FSQueue leaf, Resource usage, Resource share) {
    return leaf.getPolicy()
            .getResourceCalculator()
            .compare(scheduler.getClusterResource(), usage, share, true)
        < 0;
  }

  /** Demands and shares must be up to date. */
  void update() {
    if (!scheduler.getContext().isPreemptionEnabled()) {
      return;
    }
    boolean isBusy = isBusy();
    boolean isWanted = false;
    Map<FSQueue, RankedLeaf> old = ranked;
    ranked = new LinkedHashMap<>();
    for (QueueMirror queue : mirror.queues().all()) {
      if (queue.queue() instanceof FSLeafQueue && queue.ranksJobs()) {
        RankedLeaf leaf =
            old.containsKey(queue.queue()) ? old.get(queue.queue()) : new RankedLeaf(queue);
        ranked.put(queue.queue(), leaf);
        isWanted |= leaf.measure(isBusy);
      } else if (old.containsKey(queue.queue())) {
        queue.jobs().forEach(job -> HsmrplApp.of(job).claim.forget());
      }
    }
    if (isBusy && (updateOtherLeaves() || isWanted)) {
      budget.renew(scheduler.rootMetrics.getAllocatedContainers());
      List<RankedLeaf> leaves = new ArrayList<>(ranked.values());
      // The budget may not go round, so each leaf is first in turn.
      Collections.rotate(leaves, rounds++);
      leaves.forEach(RankedLeaf::claim);
    }
    lastUpdate = scheduler.getClock().getTime();
  }

  /** Returns whether any of them may preempt. Empty ones count too: their timeouts must not run. */
  private boolean updateOtherLeaves() {
    boolean mayPreempt = false;
    for (FSLeafQueue leaf : scheduler.getQueueManager().getLeafQueues()) {
      if (!ranked.containsKey(leaf)) {
        leaf.updateStarvedApps();
        mayPreempt |= leaf.isActive() && hasTimeout(leaf);
      }
    }
    for (QueueMirror queue : mirror.queues().all()) {
      if (!ranked.containsKey(queue.queue())) {
        queue.jobs().forEach(JobMirror::checkShare);
      }
    }
    return mayPreempt;
  }

  private boolean isBusy() {
    Resource cluster = scheduler.getClusterResource();
    float memory = (float) scheduler.rootMetrics.getAllocatedMB() / cluster.getMemorySize();
    float cores =
        (float) scheduler.rootMetrics.getAllocatedVirtualCores() / cluster.getVirtualCores();
    return Math.max(memory, cores) > scheduler.getContext().getPreemptionUtilizationThreshold();
  }

  private static boolean hasTimeout(FSQueue leaf) {
    return Math.min(leaf.getFairSharePreemptionTimeout(), leaf.getMinSharePreemptionTimeout())
        < Long.MAX_VALUE;
  }

  private static long aboveMb(Resource more, Resource less) {
    return Math.max(more.getMemorySize() - less.getMemorySize(), 0);
  }

  /** A leaf whose apps go by rank. */
  private final class RankedLeaf {
    private final QueueMirror mirrored;
    private final FSQueue queue;
    private final HsmrplSurplus surplus;
    private long lastAtFairShare = lastUpdate;
    private long lastAtMinShare = lastUpdate;

    /** What the leaf has lacked for longer than its timeouts allow. */
    private long owedMb;

    private boolean hasStarvedApp;
    private boolean hasClaims;

    RankedLeaf(QueueMirror mirrored) {
      this.mirrored = mirrored;
      queue = mirrored.queue();
      surplus = new HsmrplSurplus(queue, scheduler);
    }

    /** Runs the timeouts. Returns whether the leaf or one of its apps has starved past one. */
    boolean measure(boolean isBusy) {
      long now = scheduler.getClock().getTime();
      Resource usage = queue.getResourceUsage();
      Resource threshold =
          Resources.multiply(queue.getFairShare(), queue.getFairSharePreemptionThreshold());
      Resource fair = Resources.componentwiseMin(threshold, queue.getDemand());
      long lacksFairMb = isBelow(scheduler, queue, usage, fair) ? aboveMb(fair, usage) : 0;
      long lacksMinMb =
          aboveMb(Resources.componentwiseMin(queue.getMinShare(), queue.getDemand()), usage);
      lastAtFairShare = lacksFairMb == 0 ? now : lastAtFairShare;
      lastAtMinShare = lacksMinMb == 0 ? now : lastAtMinShare;
      owedMb =
          Math.max(
              now - lastAtFairShare < queue.getFairSharePreemptionTimeout() ? 0 : lacksFairMb,
              now - lastAtMinShare < queue.getMinSharePreemptionTimeout() ? 0 : lacksMinMb);
      hasStarvedApp = false;
      if (isBusy && queue.getFairSharePreemptionTimeout() < Long.MAX_VALUE) {
        for (JobMirror job : mirrored.jobs()) {
          hasStarvedApp |=
              mayClaim(job) && !Resources.isNone(HsmrplApp.of(job).fairShareStarvation());
        }
      }
      surplus.refresh();
      return isBusy && (owedMb > 0 || hasStarvedApp || hasClaims);
    }

    /** Says who is first to yield the leaf's surplus, and who may take how much. */
    void claim() {
      long surplusMb = aboveMb(queue.getResourceUsage(), queue.getFairShare());
      boolean claims = owedMb > 0 || hasStarvedApp || hasClaims;
      if (!claims && !surplus.covers(Resources.none())) {
        return;
      }
      List<JobMirror> byRank = mirror.byRank(mirrored.jobs());
      long[] excessBehindMb = new long[byRank.size()];
      long excessMb = 0;
      for (int rank = byRank.size() - 1; rank >= 0; rank--) {
        HsmrplApp app = HsmrplApp.of(byRank.get(rank));
        app.claim.stand(surplus, rank, surplusMb > 0);
        surplusMb -= aboveMb(app.getResourceUsage(), app.getAMResource());
        excessBehindMb[rank] = excessMb;
        excessMb += queue.isPreemptable() ? aboveMb(app.getResourceUsage(), app.getFairShare()) : 0;
      }
      if (claims) {
        shareOut(byRank, excessBehindMb);
      }
    }

    private void shareOut(List<JobMirror> byRank, long[] excessBehindMb) {
      long roomMb = Math.max(aboveMb(queue.getFairShare(), queue.getResourceUsage()), owedMb);
      long underWayMb =
          byRank.stream()
              .map(HsmrplApp::of)
              .filter(app -> !app.shouldCheckForStarvation())
              .mapToLong(app -> app.claim.fromOtherQueuesMb())
              .sum();
      long claimedMb = underWayMb;
      int claims = 0;
      hasClaims = false;
      for (int rank = 0; rank < byRank.size(); rank++) {
        HsmrplApp app = HsmrplApp.of(byRank.get(rank));
        if (!app.shouldCheckForStarvation()) {
          hasClaims = true;
          continue;
        }
        boolean hasTurn = claims < MAX_CLAIMS_PER_LEAF && mayClaim(byRank.get(rank));
        long wantedMb = hasTurn ? app.getPendingDemand().getMemorySize() : 0;
        long ownMb = hasTurn ? app.getFairshareStarvation().getMemorySize() : 0;
        long outsideMb = Math.max(owedMb - claimedMb, Math.min(ownMb, roomMb - claimedMb));
        outsideMb = Math.max(Math.min(outsideMb, wantedMb), 0);
        long totalMb = Math.max(outsideMb, Math.min(ownMb, outsideMb + excessBehindMb[rank]));
        if (totalMb > 0 && outsideMb == 0 && !budget.allowsSearch()) {
          totalMb = 0;
        }
        claimedMb += outsideMb;
        app.claim.set(totalMb, outsideMb, budget);
        // A node keeps what it preempts for an app only while Hadoop's own fields say it starves.
        app.setMinshareStarvation(app.claim.amountOr(null));
        if (totalMb > 0) {
          claims++;
          hasClaims = true;
          scheduler.getContext().getStarvedApps().addStarvedApp(app);
        }
      }
    }

    private boolean mayClaim(JobMirror job) {
      HsmrplApp app = HsmrplApp.of(job);
      return job.isRunnable()
          && aboveMb(app.getDemand(), app.getResourceUsage()) > 0
          && app.shouldCheckForStarvation();
    }
  }
}
