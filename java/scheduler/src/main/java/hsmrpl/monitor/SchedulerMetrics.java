package hsmrpl.monitor;

import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Hands each {@link Metric} to Hadoop's metrics system, which serves JMX and the sinks. */
final class SchedulerMetrics implements MetricsSource {
  private static final String NAME = "HsmrplScheduler";

  /** The metrics system is one to a JVM, and embedded clusters run several schedulers in it. */
  private static SchedulerMetrics registered;

  private final Monitor monitor;

  SchedulerMetrics(Monitor monitor) {
    this.monitor = monitor;
  }

  /** Takes the name over from any scheduler that has it. */
  static synchronized void register(SchedulerMetrics source) {
    unregister(registered);
    DefaultMetricsSystem.instance().register(NAME, "The hsmrpl scheduler", source);
    registered = source;
  }

  static synchronized void unregister(SchedulerMetrics source) {
    if (source != null && source == registered) {
      DefaultMetricsSystem.instance().unregisterSource(NAME);
      registered = null;
    }
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    MetricsRecordBuilder record = collector.addRecord(NAME).setContext("yarn");
    for (Metric metric : Metric.values()) {
      if (metric.kind == Metric.Kind.COUNTER) {
        record.addCounter(metric, metric.read(monitor));
      } else {
        record.addGauge(metric, metric.read(monitor));
      }
    }
  }
}
