package hsmrpl.testkit;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * A dispatcher without a thread. Events wait until a caller drains them, so a run repeats exactly,
 * and an exception that would stop a ResourceManager reaches the test.
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hadoop's Dispatcher interface is raw.
final class EventQueue extends AbstractService implements Dispatcher {
  private final Queue<Event> waiting = new ConcurrentLinkedQueue<>();
  private final Map<Class<? extends Enum>, List<EventHandler>> handlers = new ConcurrentHashMap<>();
  private volatile EventHandler<Event> sink = waiting::add;

  EventQueue() {
    super(EventQueue.class.getName());
  }

  @Override
  public EventHandler<Event> getEventHandler() {
    return event -> sink.handle(event);
  }

  @Override
  public void register(Class<? extends Enum> eventType, EventHandler handler) {
    handlers.computeIfAbsent(eventType, type -> new CopyOnWriteArrayList<>()).add(handler);
  }

  /** Sends all later events to a dispatcher that has its own handler for the scheduler's. */
  void handOver(Dispatcher successor) {
    handlers.forEach(
        (type, ofType) -> {
          if (type != SchedulerEventType.class) {
            ofType.forEach(handler -> successor.register(type, handler));
          }
        });
    sink = successor.getEventHandler();
  }

  /** Handles events in order, one thread at a time, until none is left. */
  synchronized void drain() {
    for (Event event = waiting.poll(); event != null; event = waiting.poll()) {
      for (EventHandler handler : handlers.get(event.getType().getDeclaringClass())) {
        handler.handle(event);
      }
    }
  }
}
