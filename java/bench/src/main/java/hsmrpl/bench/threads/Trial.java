package hsmrpl.bench.threads;

import hsmrpl.bench.Figures;
import hsmrpl.bench.NewJvm;
import hsmrpl.bench.cost.Contender;
import hsmrpl.bench.cost.Load;
import hsmrpl.bench.cost.Size;
import hsmrpl.testkit.Setup;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** One scheduler on real threads: busy, and then with preemption on. */
final class Trial implements NewJvm.Task<Map<Load, Figures>> {
  static final String PER_SECOND = "Saturated: containers a second";

  static final String SCHEDULER_CPU = "Saturated: CPU per container, scheduler's threads (us)";

  private static final long serialVersionUID = 1;

  /** The first load warms up for this many times the measured time, for the JIT compiler's sake. */
  private static final double COMPILER_WARM_UP = 3;

  private static final double WARM_UP = 0.5;

  /** Any app below its share starves at once, so that the preemption thread has work. */
  private static final String EAGER_PREEMPTION =
      "<defaultFairSharePreemptionTimeout>0</defaultFairSharePreemptionTimeout>"
          + "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>";

  private final Contender contender;
  private final Size size;
  private final double seconds;
  private final long intervalMs;
  private final long seed;

  Trial(Contender contender, Size size, double seconds, long intervalMs, long seed) {
    this.contender = contender;
    this.size = size;
    this.seconds = seconds;
    this.intervalMs = intervalMs;
    this.seed = seed;
  }

  @Override
  public Map<Load, Figures> call() throws IOException, YarnException {
    Map<Load, Figures> figures = new EnumMap<>(Load.class);
    figures.put(Load.BUSY, measure(contender.setup(size, Load.BUSY, 0), COMPILER_WARM_UP));
    // CapacityScheduler's preemption is another service, with settings that do not compare.
    if (!contender.toString().equals(Contender.CAPACITY)) {
      Setup preempting = contender.setup(size, Load.PREEMPTION, 0).allocations(EAGER_PREEMPTION);
      figures.put(Load.PREEMPTION, measure(preempting, WARM_UP));
    }
    return figures;
  }

  @Override
  public String toString() {
    return contender + " at " + size;
  }

  private Figures measure(Setup setup, double warmUp) throws IOException, YarnException {
    try (Traffic traffic = new Traffic(setup, size, seed)) {
      traffic.run(warmUp * seconds, 0);
      Figures figures = new Figures();
      saturate(traffic, figures);
      pace(traffic, figures);
      return figures;
    }
  }

  private void saturate(Traffic traffic, Figures figures) {
    traffic.heartbeats.take();
    long grantedBefore = traffic.granted();
    CpuUse before = new CpuUse();
    long startNs = System.nanoTime();
    traffic.run(seconds, 0);
    double tookSeconds = (System.nanoTime() - startNs) / 1e9;
    CpuUse after = new CpuUse();
    double containers = traffic.granted() - grantedBefore;
    figures.put(PER_SECOND, containers / tookSeconds);
    figures.put(
        "Saturated: containers per heartbeat", containers / traffic.heartbeats.take().length);
    figures.put(SCHEDULER_CPU, (after.scheduler - before.scheduler) / containers);
    figures.put(
        "Saturated: CPU per container, RPC handlers (us)",
        (after.handlers - before.handlers) / containers);
    figures.put(
        "Saturated: CPU per container, whole process (us)",
        (after.process - before.process) / containers);
  }

  /** At saturation a latency only says how long the queues may grow. */
  private void pace(Traffic traffic, Figures figures) {
    traffic.calls.take();
    // Otherwise the tails would tell only whether a collection fell into these few seconds.
    System.gc();
    traffic.run(seconds, intervalMs);
    figures.putSpread("Paced: heartbeat", traffic.heartbeats.take());
    figures.putSpread("Paced: `allocate`", traffic.calls.take());
  }
}
