package hsmrpl.testkit;

import java.util.function.LongSupplier;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.util.Clock;

/** The scheduler's clock. It moves only when told to, until {@link RealThreads} take over. */
public final class VirtualClock implements Clock {
  /** Not zero, which Hadoop reads as "never" in several places. */
  private static final long START_MS = 1_000_000_000_000L;

  private volatile long elapsedMs;
  private volatile LongSupplier drift = () -> 0;

  @Override
  public long getTime() {
    return START_MS + elapsedMs();
  }

  /** The time since the cluster started. */
  public long elapsedMs() {
    return elapsedMs + drift.getAsLong();
  }

  public synchronized void setElapsedMs(long elapsedMs) {
    this.elapsedMs = elapsedMs;
  }

  /** A negative step moves the clock back. */
  public synchronized void advance(long stepMs) {
    elapsedMs += stepMs;
  }

  void followWallClock() {
    long sinceMs = Time.monotonicNow();
    drift = () -> Time.monotonicNow() - sinceMs;
  }
}
