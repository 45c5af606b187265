package hsmrpl.sls;

import hsmrpl.bench.Figures;
import hsmrpl.bench.KernelCheck;
import hsmrpl.bench.NewJvm;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.logging.LogManager;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.sls.RMRunner;
import org.apache.hadoop.yarn.sls.SLSRunner;
import org.apache.hadoop.yarn.sls.appmaster.AMSimulator;
import org.apache.hadoop.yarn.sls.scheduler.SLSTimers;
import org.apache.hadoop.yarn.sls.scheduler.SchedulerWrapper;

/** One run of SLS, in which every job must finish. SLS can run once in a JVM. */
final class Simulation implements NewJvm.Task<Figures> {
  private static final long serialVersionUID = 1;

  private final String schedulerClass;
  private final String trace;
  private final String output;
  private final int patienceSeconds;

  Simulation(Class<?> scheduler, Path trace, Path output, int patienceSeconds) {
    schedulerClass = scheduler.getName();
    this.trace = trace.toString();
    this.output = output.toString();
    this.patienceSeconds = patienceSeconds;
  }

  @Override
  public Figures call() throws Exception {
    Configuration conf = new Configuration();
    conf.addResource(Simulation.class.getResource("sls-site.xml"));
    conf.set(
        "yarn.scheduler.fair.allocation.file",
        Simulation.class.getResource("fair-scheduler.xml").toURI().getPath());
    conf.set(YarnConfiguration.RM_SCHEDULER, schedulerClass);
    SecurityUtil.setConfiguration(conf);
    // Jersey logs its start-up to the terminal through the JDK's own logging.
    LogManager.getLogManager().reset();
    SLSRunner sls = new SLSRunner(conf);
    sls.run(new String[] {"-tracetype", "SYNTH", "-tracelocation", trace, "-output", output});
    RMContext rm = ((RMRunner) FieldUtils.readField(sls, "rmRunner", true)).getRm().getRMContext();
    awaitEnd(sls);
    KernelCheck.require(rm.getScheduler());
    return figures(rm, requireAllTasksDone(sls, rm));
  }

  @Override
  public String toString() {
    return "SLS with " + schedulerClass;
  }

  private void awaitEnd(SLSRunner sls) throws InterruptedException {
    for (int second = 0; sls.getRemainingApps() > 0; second++) {
      if (second == patienceSeconds) {
        throw new IllegalStateException(
            sls.getRemainingApps() + " jobs were unfinished after " + second + " s");
      }
      Thread.sleep(1000);
    }
  }

  /**
   * Asks the masters and not the ResourceManager: SLS stops a master's container just before it
   * signs off, so now and then an app that did all its work ends as failed.
   */
  private static int requireAllTasksDone(SLSRunner sls, RMContext rm)
      throws IllegalAccessException {
    int done = 0;
    for (ApplicationId app : rm.getRMApps().keySet()) {
      AMSimulator master = sls.getAMSimulatorByAppId(app);
      int tasksDone = (Integer) FieldUtils.readField(master, "finishedContainers", true);
      done += tasksDone == master.getNumTasks() ? 1 : 0;
    }
    int jobs = sls.getStjp().getNumJobs();
    if (done != jobs) {
      throw new IllegalStateException("Only " + done + " of " + jobs + " jobs ran all their tasks");
    }
    return jobs;
  }

  private static Figures figures(RMContext rm, int jobs) {
    SLSTimers timers = new SLSTimers((SchedulerWrapper) rm.getScheduler());
    long containers = rm.getScheduler().getRootQueueMetrics().getAggregateAllocatedContainers();
    Figures figures = new Figures();
    figures.put("Jobs finished", jobs);
    figures.put("Containers", containers);
    figures.put("Heartbeats", timers.heartbeats.length);
    figures.put(
        "All scheduler events, per container (us)",
        Arrays.stream(timers.events).sum() / 1e3 / containers);
    figures.putSpread("Heartbeat", timers.heartbeats);
    figures.putSpread("`allocate`", timers.calls);
    return figures;
  }
}
