package hsmrpl.testkit;

import org.apache.hadoop.yarn.util.Clock;

/** The scheduler's clock. It moves only when told to. */
public final class VirtualClock implements Clock {
  /** Not zero, which Hadoop reads as "never" in several places. */
  private static final long START_MS = 1_000_000_000_000L;

  private volatile long elapsedMs;

  @Override
  public long getTime() {
    return START_MS + elapsedMs;
  }

  /** The time since the cluster started. */
  public long elapsedMs() {
    return elapsedMs;
  }

  public synchronized void setElapsedMs(long elapsedMs) {
    this.elapsedMs = elapsedMs;
  }

  /** A negative step moves the clock back. */
  public synchronized void advance(long stepMs) {
    elapsedMs += stepMs;
  }
}
