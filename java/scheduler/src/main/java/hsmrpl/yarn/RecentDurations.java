package hsmrpl.yarn;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A histogram of recent durations, cheap enough for every heartbeat: adding is one increment.
 * Hadoop's own quantiles take a lock, allocate and need a thread. One thread adds at a time; any
 * may read.
 */
public final class RecentDurations {
  /** Each power of two is split into 2^4 buckets, so a figure is at most 1/16 too high. */
  private static final int FINE_BITS = 4;

  private static final int BUCKETS = (Long.SIZE - FINE_BITS) << FINE_BITS;

  private volatile AtomicLongArray current = new AtomicLongArray(BUCKETS);
  private volatile AtomicLongArray previous = new AtomicLongArray(BUCKETS);

  public void add(long nanos) {
    AtomicLongArray counts = current;
    int bucket = bucketOf(Math.max(nanos, 0));
    counts.lazySet(bucket, counts.get(bucket) + 1);
  }

  /** Begins a new period, and forgets the one before the last. */
  public void roll() {
    previous = current;
    current = new AtomicLongArray(BUCKETS);
  }

  /** What this percentage of the two last periods' durations did not exceed; 0 if there is none. */
  public long percentile(int percent) {
    AtomicLongArray older = previous;
    AtomicLongArray newer = current;
    long[] upTo = new long[BUCKETS];
    long total = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      total += older.get(bucket) + newer.get(bucket);
      upTo[bucket] = total;
    }
    int bucket = 0;
    while (100 * upTo[bucket] < percent * total) {
      bucket++;
    }
    return highestIn(bucket);
  }

  private static int bucketOf(long nanos) {
    int dropped = Math.max(Long.SIZE - Long.numberOfLeadingZeros(nanos) - FINE_BITS - 1, 0);
    return (dropped << FINE_BITS) + (int) (nanos >> dropped);
  }

  private static long highestIn(int bucket) {
    int dropped = Math.max((bucket >> FINE_BITS) - 1, 0);
    return ((long) (bucket - (dropped << FINE_BITS) + 1) << dropped) - 1;
  }
}
