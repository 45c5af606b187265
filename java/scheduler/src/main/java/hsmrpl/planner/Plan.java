package hsmrpl.planner;

/** A node for each task, and how good that is. */
public final class Plan {
  private final int[] assignment;
  private final long makespan;
  private final long lowerBound;

  Plan(int[] assignment, long makespan, long lowerBound) {
    this.assignment = assignment;
    this.makespan = makespan;
    this.lowerBound = lowerBound;
  }

  /** The node of each task, from 0. */
  public int[] assignment() {
    return assignment.clone();
  }

  /** When the last task finishes. A node that is given no task does not count, however busy. */
  public long makespan() {
    return makespan;
  }

  /** No plan finishes before this. Only {@link Planner.Algorithm#SWARM} makes it tight. */
  public long lowerBound() {
    return lowerBound;
  }
}
