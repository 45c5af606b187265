package hsmrpl.testkit;

import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.event.AbstractEvent;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventDispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * Puts a cluster on the wall clock, and gives its events to the two threads that a ResourceManager
 * has for them: the main dispatcher and the scheduler's. From then on, a call of the kit may return
 * before all that it set off has happened.
 */
public final class RealThreads implements AutoCloseable {
  private enum Marker {
    REACHED
  }

  private final AsyncDispatcher main = new AsyncDispatcher("RM Event dispatcher");
  private final EventDispatcher<SchedulerEvent> scheduling;
  private final Semaphore markers = new Semaphore(0);

  /** The scheduler's thread tells {@code afterEach} of each event that it has handled. */
  public RealThreads(Cluster cluster, Consumer<SchedulerEvent> afterEach) {
    EventHandler<SchedulerEvent> handler =
        event -> {
          cluster.scheduler().handle(event);
          afterEach.accept(event);
        };
    scheduling = new EventDispatcher<>(handler, "SchedulerEventDispatcher");
    main.register(SchedulerEventType.class, scheduling);
    main.register(Marker.class, event -> markers.release());
    Configuration conf = cluster.rm().getConfig();
    scheduling.init(conf);
    scheduling.start();
    main.init(conf);
    main.start();
    cluster.settle();
    ((EventQueue) cluster.rm().getRMContext().getDispatcher()).handOver(main);
    cluster.clock().followWallClock();
  }

  public void post(Event<?> event) {
    main.getEventHandler().handle(event);
  }

  /** Waits until the main dispatcher has handled all that it holds now. */
  public void catchUp() {
    post(new AbstractEvent<Marker>(Marker.REACHED) {});
    markers.acquireUninterruptibly();
  }

  @Override
  public void close() {
    scheduling.stop();
    main.stop();
  }
}
