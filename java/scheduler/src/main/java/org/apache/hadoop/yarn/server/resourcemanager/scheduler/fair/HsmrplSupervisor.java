package org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair;

import hsmrpl.yarn.QueueRules;
import hsmrpl.yarn.Settings;
import hsmrpl.yarn.Stats;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides who schedules: a kernel, or Hadoop's own code. A fault costs the kernel its session, and
 * Hadoop's code stands in until a new one is built. All but the getters need the write lock.
 */
final class HsmrplSupervisor {
  private static final Logger LOG = LoggerFactory.getLogger(HsmrplScheduler.class);
  private static final long FIRST_BACKOFF_MS = 1_000;
  private static final long LONGEST_BACKOFF_MS = 300_000;

  private final FairScheduler scheduler;
  private final Stats stats = new Stats();
  private volatile Settings settings = Settings.DEFAULTS;

  /** Null while Hadoop's own code schedules. */
  private volatile HsmrplSession session;

  private volatile String standInReason = "the scheduler has not started";
  private boolean isRunning;
  private boolean mayBuild;
  private AllocationConfiguration allocations;

  private boolean isRebuildDue;
  private long lastFault;
  private long backoffMs;

  HsmrplSupervisor(FairScheduler scheduler) {
    this.scheduler = scheduler;
  }

  Stats stats() {
    return stats;
  }

  Settings settings() {
    return settings;
  }

  /** Why Hadoop's own code is scheduling; null while the kernel is. */
  String standInReason() {
    return standInReason;
  }

  void start(Settings first) {
    isRunning = true;
    configure(first);
  }

  void stop() {
    isRunning = false;
    mayBuild = false;
    handOver("the scheduler has stopped");
  }

  /** Applies settings, and the allocation file as Hadoop now has it. */
  void configure(Settings next) {
    settings = next;
    if (isRunning) {
      next.unknown(
              scheduler.getQueueManager().getQueues().stream()
                  .map(FSQueue::getName)
                  .collect(Collectors.toSet()))
          .forEach(LOG::warn);
      allocations = null;
      session();
    }
  }

  /** The session, built now if one is due; null if Hadoop's own code is to schedule. */
  HsmrplSession session() {
    try {
      // Hadoop's timer reloads the allocation file without calling the scheduler.
      if (isRunning && allocations != scheduler.getAllocationConfiguration()) {
        allocations = scheduler.getAllocationConfiguration();
        reconfigure();
      }
      if (session == null && mayBuild && !isBackingOff()) {
        build();
      }
    } catch (RuntimeException | LinkageError e) {
      fail(e);
    }
    return session;
  }

  /** Tells the session, if there is one, of a change that Hadoop has made. This builds none. */
  void report(Consumer<HsmrplSession> change) {
    try {
      if (session != null) {
        change.accept(session);
      }
    } catch (RuntimeException | LinkageError e) {
      fail(e);
    }
  }

  /** Gives up the session. Faults in quick succession double the wait for the next. */
  void fail(Throwable cause) {
    long now = scheduler.getClock().getTime();
    boolean isRepeat = backoffMs > 0 && now - lastFault < backoffMs + LONGEST_BACKOFF_MS;
    backoffMs = isRepeat ? Math.min(2 * backoffMs, LONGEST_BACKOFF_MS) : FIRST_BACKOFF_MS;
    lastFault = now;
    isRebuildDue = true;
    stats.addFault(cause);
    LOG.error("The kernel failed, and will be rebuilt in {} ms", backoffMs, cause);
    handOver("the kernel failed: " + cause);
  }

  private boolean isBackingOff() {
    long waited = scheduler.getClock().getTime() - lastFault;
    return isRebuildDue && waited >= 0 && waited < backoffMs;
  }

  private void reconfigure() {
    String obstacle = settings.isStock() ? "the policy is stock" : QueueRules.obstacle(scheduler);
    mayBuild = obstacle == null;
    if (obstacle != null) {
      handOver(obstacle);
    } else if (session != null) {
      session.configure(settings);
    }
  }

  private void build() {
    session = new HsmrplSession(scheduler, settings, stats);
    session.adopt();
    standInReason = null;
    if (isRebuildDue) {
      isRebuildDue = false;
      stats.add(Stats.Event.REBUILD);
    }
    LOG.info("The hsmrpl kernel schedules, with policy {}", settings.get(Settings.Key.POLICY));
  }

  private void handOver(String reason) {
    if (isRunning && !Objects.equals(reason, standInReason)) {
      LOG.warn("FairScheduler's own code schedules, because {}", reason);
    }
    standInReason = reason;
    HsmrplSession ended = session;
    session = null;
    if (ended != null) {
      ended.close();
    }
  }
}
