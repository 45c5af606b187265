package hsmrpl.stress;

import static java.util.Arrays.asList;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Threads that each repeat a chore. A failure or a stall in any of them fails the test. */
public final class Crew {
  private static final long STALL_NS = TimeUnit.SECONDS.toNanos(60);

  private final List<Worker> workers = new ArrayList<>();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private volatile BooleanSupplier done;

  public Crew add(String name, Runnable chore) {
    workers.add(new Worker(name, chore));
    return this;
  }

  /** Each thread tests the condition between chores. It must stay true once it is. */
  public void workUntil(BooleanSupplier done) {
    this.done = done;
    workers.forEach(Thread::start);
    try {
      for (Worker worker : workers) {
        while (worker.isAlive()) {
          worker.join(1000);
          workers.forEach(Worker::assertMoving);
        }
      }
    } catch (InterruptedException e) {
      failure.compareAndSet(null, e);
    }
    if (failure.get() != null) {
      throw new AssertionError(failure.get());
    }
  }

  private final class Worker extends Thread {
    private final Runnable chore;
    private volatile long choreBeganNs = System.nanoTime();

    Worker(String name, Runnable chore) {
      super(name);
      this.chore = chore;
      setDaemon(true);
      setUncaughtExceptionHandler((thread, thrown) -> failure.compareAndSet(null, thrown));
    }

    @Override
    public void run() {
      while (failure.get() == null && !done.getAsBoolean()) {
        choreBeganNs = System.nanoTime();
        chore.run();
      }
    }

    void assertMoving() {
      if (isAlive() && System.nanoTime() - choreBeganNs > STALL_NS) {
        Object[] threads = ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
        throw new AssertionError(getName() + " is stuck: " + asList(threads), failure.get());
      }
    }
  }
}
