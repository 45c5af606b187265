import hsmrpl.Counts;
import hsmrpl.Decisions;
import hsmrpl.JobConfig;
import hsmrpl.Journal;
import hsmrpl.Kernel;
import hsmrpl.RequestConfig;

/**
 * One worker with one slot, without Hadoop. A job of ten tasks arrives, then a job of two, which
 * overtakes it.
 *
 * <p>{@code java -cp hsmrpl-yarn.jar Worker.java}
 */
public final class Worker {
  private static final long[] ONE_SLOT = {1};
  private static final int NODE = 0;
  private static final long HOST = 0;
  private static final long RACK = 1;
  private static final int REQUEST = 0;

  private Worker() {}

  public static void main(String[] args) {
    int[] tasksOfJob = {10, 2};
    try (Kernel kernel = Kernel.open()) {
      Journal journal = kernel.journal();
      journal.putNode(NODE, HOST, RACK, ONE_SLOT);
      for (int job = 0; job < tasksOfJob.length; job++) {
        journal.putJob(job, new JobConfig());
        journal.addRequest(job, REQUEST, new RequestConfig(ONE_SLOT));
        journal.setTotal(job, REQUEST, Counts.relaxed(tasksOfJob[job]));
      }

      for (long second = 0; ; second++) {
        Decisions grant = kernel.onHeartbeat(NODE, ONE_SLOT, 1000 * second);
        if (!grant.next()) {
          return;
        }
        System.out.println(second + " s: a task of the job of " + tasksOfJob[grant.job()]);
        journal.nameTask(grant.job(), grant.task(), second);
        // The journal takes effect at the time of the next call.
        journal.endTask(grant.job(), second, Journal.Outcome.FINISHED);
      }
    }
  }
}
