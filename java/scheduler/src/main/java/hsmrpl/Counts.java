package hsmrpl;

/** A number of tasks and whether they will settle for a worse place, packed into a long. */
public final class Counts {
  /** No count at all, which is not the same as a count of zero. */
  public static final long NONE = -1;

  private Counts() {}

  /** So many tasks; fewer than none count as none. */
  public static long of(int tasks, boolean relaxed) {
    return (long) Math.max(tasks, 0) << 1 | (relaxed ? 1 : 0);
  }

  /** So many tasks, which will settle for less than their best place. */
  public static long relaxed(int tasks) {
    return of(tasks, true);
  }

  /** The number of tasks; zero for {@link #NONE}. */
  public static int tasks(long count) {
    return count == NONE ? 0 : (int) (count >> 1);
  }

  /** Whether a worse place will do; true for {@link #NONE}. */
  public static boolean isRelaxed(long count) {
    return (count & 1) != 0;
  }

  /** For messages. */
  public static String describe(long count) {
    return count == NONE ? "none" : tasks(count) + (isRelaxed(count) ? "" : " (strict)");
  }
}
