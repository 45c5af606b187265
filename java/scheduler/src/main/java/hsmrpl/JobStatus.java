package hsmrpl;

import java.util.Arrays;

/** What the kernel knows of a job. */
public final class JobStatus {
  public final boolean runnable;

  /** The sum of its running tasks, in every type of resource. */
  public final long[] usage;

  JobStatus(long[] reply) {
    runnable = reply[0] != 0;
    usage = Arrays.copyOfRange(reply, 1, 1 + ClusterConfig.MAX_RESOURCE_TYPES);
  }
}
