package hsmrpl.suites;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Every FairScheduler, of any subclass, that was constructed in this JVM. */
public final class Census {
  static final String FAIR = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.";
  static final String STOCK = FAIR + "FairScheduler";
  static final String OURS = FAIR + "HsmrplScheduler";

  private static final List<Object> BUILT = new CopyOnWriteArrayList<>();

  private Census() {}

  /** Called from FairScheduler's constructor. */
  public static void built(Object scheduler) {
    BUILT.add(scheduler);
  }

  static int size() {
    return BUILT.size();
  }

  /** What shows that the tests did not exercise our scheduler. */
  static List<String> complaints() throws ReflectiveOperationException {
    List<String> complaints = new ArrayList<>();
    Class<?> ours = Class.forName(OURS);
    long stock = BUILT.stream().filter(scheduler -> !ours.isInstance(scheduler)).count();
    if (stock > 0) {
      complaints.add(stock + " stock FairSchedulers were built");
    }
    if (BUILT.isEmpty()) {
      complaints.add("no scheduler was built");
    }
    return complaints;
  }
}
