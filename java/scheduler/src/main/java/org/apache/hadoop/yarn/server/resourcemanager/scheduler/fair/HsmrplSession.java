package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import hsmrpl.yarn.Audit;
import hsmrpl.yarn.JobMirror;
import hsmrpl.yarn.Mirror;
import hsmrpl.yarn.Offers;
import hsmrpl.yarn.QueueMirror;
import hsmrpl.yarn.QueueRules;
import hsmrpl.yarn.Settings;
import hsmrpl.yarn.Stats;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Scheduling by one kernel, from its building to its closing. Everything here needs the scheduler's
 * write lock, and if anything throws the session must be closed.
 */
final class HsmrplSession implements AutoCloseable {
  private static final Logger STATE_DUMP =
      LoggerFactory.getLogger(FairScheduler.class.getName() + ".statedump");
  private static final int UPDATES_PER_DUMP = 25;

  final Mirror mirror;
  final HsmrplShares shares;

  private final FairScheduler scheduler;
  private final Offers offers;
  private final Audit audit;

  private final HsmrplPreemption preemption;

  /** Reused, so that a grant leaves no garbage of ours. The metrics only copy its numbers. */
  private final Resource available = Resources.createResource(0, 0);

  private long updates;

  /** An empty session; {@link #adopt} fills it. */
  HsmrplSession(FairScheduler scheduler, Settings settings, Stats stats) {
    this.scheduler = scheduler;
    mirror = new Mirror(scheduler, rules(settings));
    offers = new Offers(mirror, stats);
    audit = new Audit(mirror);
    shares = new HsmrplShares(scheduler, mirror);
    preemption = new HsmrplPreemption(scheduler, mirror);
  }

  /** Applies new settings, and the allocation file as Hadoop now has it. */
  void configure(Settings settings) {
    mirror.configure(rules(settings));
    findNewlyRunnable();
  }

  /** Takes over the nodes, apps, containers and reservations that Hadoop has. */
  void adopt() {
    List<FSSchedulerNode> nodes = scheduler.getNodeTracker().getAllNodes();
    nodes.sort(Comparator.comparing(SchedulerNode::getNodeID));
    nodes.forEach(mirror::putNode);
    Set<FSAppAttempt> heldBack = new HashSet<>();
    for (FSLeafQueue leaf : scheduler.getQueueManager().getLeafQueues()) {
      heldBack.addAll(leaf.getCopyOfNonRunnableAppSchedulables());
    }
    liveAttempts().forEach(app -> mirror.addJob(app, !heldBack.contains(app)));
    nodes.forEach(this::sendReservation);
    mirror.commit();
  }

  /** Adds a node that has registered, with the containers that it brought back. */
  void addNode(NodeId id) {
    FSSchedulerNode node = scheduler.getSchedulerNode(id);
    mirror.putNode(node);
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      JobMirror job =
          HsmrplApp.jobOf(scheduler.getCurrentAttemptForContainer(container.getContainerId()));
      if (job != null) {
        HsmrplApp.of(job).noteRecovered(container);
      }
      if (job != null && container.getExecutionType() == ExecutionType.GUARANTEED) {
        mirror.recover(job, container);
      }
    }
  }

  /** Space that was preempted or reserved for an app goes to that app, by Hadoop's own code. */
  void heartbeat(FSSchedulerNode node) {
    int number = offers.numberOf(node);
    if (number < 0) {
      return;
    }
    int containers = node.getNumContainers();
    if (!node.resourcesPreemptedForApp.isEmpty()) {
      FairScheduler.assignPreemptedContainers(node);
      sendReservation(node);
    }
    FSAppAttempt holder =
        node.getReservedContainer() == null ? null : node.getReservedAppSchedulable();
    if (holder == null || !holder.assignReservedContainer(node)) {
      offers.offer(node, number);
    }
    if (node.getNumContainers() != containers) {
      updateRootMetrics();
    }
  }

  void update() {
    shares.update();
    updateRootMetrics();
    preemption.update();
    if (STATE_DUMP.isDebugEnabled() && ++updates % UPDATES_PER_DUMP == 0) {
      STATE_DUMP.debug(scheduler.getQueueManager().getRootQueue().dumpState());
    }
    mirror.commit();
    List<String> differences = audit.sample();
    if (!differences.isEmpty()) {
      throw new IllegalStateException("the kernel has drifted from Hadoop's state: " + differences);
    }
  }

  /** Follows an attempt to the queue that it is in now. */
  void move(HsmrplApp app) {
    if (app.isAmRunning() && app.job().leaf().queue() != app.getQueue()) {
      releaseHeldBackMaster(app.job());
      // Hadoop takes the master off the old queue and forgets the new one, whose count goes
      // negative.
      app.getQueue().addAMResourceUsage(app.getAMResource());
    }
    app.claim.forget();
    mirror.moveJob(app.job(), app.isRunnableInHadoop());
    findNewlyRunnable();
  }

  void remove(JobMirror job) {
    releaseHeldBackMaster(job);
    mirror.removeJob(job);
    findNewlyRunnable();
  }

  /** Hadoop charges a leaf for a recovered master, and takes that off only if its app may run. */
  private static void releaseHeldBackMaster(JobMirror job) {
    if (!job.isRunnable() && job.attempt().isAmRunning()) {
      ((FSLeafQueue) job.leaf().queue())
          .addAMResourceUsage(Resources.negate(job.attempt().getAMResource()));
    }
  }

  /** Hadoop lets apps run without a word after one is removed or moved, and after a reload. */
  private void findNewlyRunnable() {
    for (QueueMirror queue : mirror.queues().all()) {
      if (queue.heldBack() > 0
          && queue.heldBack() != ((FSLeafQueue) queue.queue()).getNumNonRunnableApps()) {
        Set<FSAppAttempt> heldBack =
            new HashSet<>(((FSLeafQueue) queue.queue()).getCopyOfNonRunnableAppSchedulables());
        boolean holdsContainers = false;
        for (JobMirror job : queue.jobs()) {
          if (!job.isRunnable() && !heldBack.contains(job.attempt())) {
            job.setRunnable(true);
            holdsContainers |= !Resources.isNone(job.attempt().getResourceUsage());
          }
        }
        if (holdsContainers) {
          recountUsage(queue);
        }
      }
    }
  }

  /** Hadoop charges a leaf a second time for the containers of an app that it lets run. */
  private static void recountUsage(QueueMirror leaf) {
    Resource excess = Resources.clone(leaf.queue().getResourceUsage());
    leaf.jobs().forEach(job -> Resources.subtractFrom(excess, job.attempt().getResourceUsage()));
    leaf.queue().decUsedResource(excess);
  }

  /** Every difference between the kernel and Hadoop's state. */
  List<String> audit() {
    return audit.all(scheduler.getNumClusterNodes(), liveAttempts().size());
  }

  @Override
  public void close() {
    mirror.close();
  }

  private QueueRules rules(Settings settings) {
    return new QueueRules(scheduler, settings, () -> scheduler.maxAssign);
  }

  private List<HsmrplApp> liveAttempts() {
    return scheduler.getSchedulerApplications().values().stream()
        .map(SchedulerApplication::getCurrentAppAttempt)
        .filter(attempt -> attempt instanceof HsmrplApp && !attempt.isStopped())
        .map(HsmrplApp.class::cast)
        .sorted(Comparator.comparingLong(HsmrplApp::getStartTime).thenComparing(HsmrplApp::getName))
        .collect(Collectors.toList());
  }

  private void sendReservation(FSSchedulerNode node) {
    JobMirror holder = HsmrplApp.jobOf(node.getReservedAppSchedulable());
    if (holder != null) {
      mirror.sendReservation(node, holder);
    }
  }

  private void updateRootMetrics() {
    FSQueueMetrics root = scheduler.rootMetrics;
    Resource.copy(scheduler.getClusterResource(), available);
    root.setAvailableResourcesToQueue(
        Resources.subtractFrom(available, root.getAllocatedResources()));
  }
}
