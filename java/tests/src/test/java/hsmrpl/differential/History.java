package hsmrpl.differential;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Node;
import hsmrpl.testkit.Setup;
import hsmrpl.testkit.Submission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.QueueManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.FifoPolicy;

/**
 * A random life of a cluster, and a transcript of all that the scheduler did in it. Choices depend
 * only on the seed and on the transcript so far, so two schedulers that decide alike write the
 * same.
 */
final class History {
  static final String GPU = "gpu";

  private static final int STEPS = 600;
  private static final int MOST_APPS = 14;

  private final Dice dice;
  private final boolean gpus;
  private final boolean keepsContainers;
  private final QueueTree tree;
  private final List<String> transcript = new ArrayList<>();
  private final List<App> apps = new ArrayList<>();
  private final Map<App, List<Resource>> sizes = new HashMap<>();
  private Cluster cluster;
  private int hosts;

  History(long seed, boolean gpus) {
    this.gpus = gpus;
    dice = new Dice(seed);
    // FairScheduler counts kept containers twice when it lets a held-back attempt run.
    keepsContainers = dice.oneIn(2);
    tree = new QueueTree(dice, gpus, !keepsContainers);
  }

  /** Lives the history. The cluster is shown to {@code atTheEnd} before it closes. */
  List<String> transcript(Setup setup, Consumer<Cluster> atTheEnd) {
    try (Cluster started = configure(setup).start()) {
      cluster = started;
      // Attempts of the same millisecond go by name in FairScheduler, and by arrival in the kernel.
      cluster
          .rm()
          .getRMContext()
          .getDispatcher()
          .register(SchedulerEventType.class, event -> cluster.clock().advance(1));
      for (int node = dice.between(3, 12); node > 0; node--) {
        addNode();
      }
      for (int step = 0; step < STEPS; step++) {
        cluster.clock().advance(dice.between(1, 200));
        apps.removeIf(app -> app.rmApp().isAppInCompletedStates());
        step();
      }
      atTheEnd.accept(cluster);
    }
    return transcript;
  }

  private Setup configure(Setup setup) {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("fair.assignmultiple", !dice.oneIn(3));
    settings.put("fair.dynamic.max.assign", dice.oneIn(2));
    settings.put("fair.max.assign", dice.among("-1", "2", "3"));
    settings.put("fair.sizebasedweight", dice.oneIn(6));
    settings.put("fair.reservable-nodes", dice.among("0.05", "0.3"));
    if (dice.oneIn(3)) {
      // FairScheduler waits out the delay again to fill a reservation, and ours does not.
      settings.put("reservation-threshold.increment-multiple", 100);
      settings.put("fair.locality.threshold.node", dice.among("0", "0.3", "1"));
      settings.put("fair.locality.threshold.rack", dice.among("0", "0.3", "1"));
    }
    settings.forEach((key, value) -> setup.set("yarn.scheduler." + key, value));
    if (gpus) {
      setup.set(YarnConfiguration.RESOURCE_TYPES, GPU);
    }
    String allocations = tree.allocations();
    note(settings + allocations);
    return setup.allocations(allocations);
  }

  private void step() {
    int roll = dice.between(1, 100);
    if (roll <= 45) {
      heartbeat(dice.among(cluster.nodes()));
    } else if (roll <= 60) {
      endContainer(dice.among(cluster.nodes()));
    } else if (roll <= 62) {
      changeCluster();
    } else if (apps.isEmpty() || (roll <= 68 && apps.size() < MOST_APPS)) {
      submit();
    } else if (roll <= 96) {
      call(dice.among(apps));
    } else {
      endOrMove(dice.among(apps));
    }
  }

  private void heartbeat(Node node) {
    // FairScheduler acts on the demand of its last update, and ours on the demand of now.
    cluster.update();
    transcript.add(Describe.shares(cluster, tree.leaves(), apps));
    node.heartbeat();
    SchedulerNode scheduled = node.scheduled();
    RMContainer reserved = scheduled.getReservedContainer();
    note(
        "heartbeat of %s: holds %s, free %s, reserved for %s",
        node.host(),
        Describe.containers(
            scheduled.getCopiedListOfRunningContainers().stream().map(RMContainer::getContainer)),
        scheduled.getUnallocatedResource(),
        reserved == null ? "none" : Describe.containers(Stream.of(reserved.getContainer())));
  }

  /**
   * Any container may be the one, a master's too. The scheduler hears of it at once: in a heartbeat
   * that reported it, FairScheduler would go by demands and master charges from before.
   */
  private void endContainer(Node node) {
    List<Container> running = node.running();
    if (running.isEmpty()) {
      return;
    }
    Container container = dice.among(running);
    RMContainer record = cluster.scheduler().getRMContainer(container.getId());
    int exitStatus = record.isAMContainer() || dice.oneIn(6) ? 1 : 0;
    node.exit(container.getId(), exitStatus);
    cluster
        .scheduler()
        .completedContainer(
            record,
            ContainerStatus.newInstance(container.getId(), ContainerState.COMPLETE, "", exitStatus),
            RMContainerEventType.FINISHED);
    cluster.settle();
    note("%s ends on %s", Describe.containers(Stream.of(container)), node.host());
  }

  private void changeCluster() {
    Node node = dice.among(cluster.nodes());
    int roll = dice.between(1, 4);
    if (roll == 1 && cluster.nodes().size() > 2) {
      node.remove();
      note("%s is lost", node.host());
    } else if (roll == 2 && !gpus) {
      node.resize(1024 * dice.between(4, 16), dice.between(4, 12));
      note("%s is resized to %s", node.host(), node.scheduled().getTotalResource());
    } else if (roll == 3) {
      String allocations = tree.allocations();
      cluster.reload(allocations);
      note("reload%s", allocations);
    } else {
      addNode();
    }
  }

  private void addNode() {
    Resource capacity = resource(dice.between(4, 16), dice.between(4, 12), dice.between(1, 6));
    NodeId id = NodeId.newInstance("host" + hosts++, 1);
    Node node = cluster.addNode(id, "/rack" + dice.between(1, 3), capacity);
    note("%s joins %s with %s", node.host(), node.rack(), capacity);
  }

  private void submit() {
    String queue = dice.among(tree.leaves());
    Submission submission = cluster.app(queue).user(dice.among("ann", "bob", "cy")).attempts(3);
    int masterGb = dice.oneIn(3) ? 0 : dice.between(1, 3);
    if (masterGb > 0) {
      submission.master(1024 * masterGb, 1);
    }
    if (masterGb > 0 && keepsContainers && dice.oneIn(2)) {
      submission.keepContainersAcrossAttempts();
    }
    App app = submission.submit();
    apps.add(app);
    sizes.put(app, asList(taskSize(), taskSize(), taskSize()));
    note("%s of %s joins %s with a master of %d GB", app, app.rmApp().getUser(), queue, masterGb);
  }

  private void call(App app) {
    if (!app.isRunning()) {
      return;
    }
    List<ResourceRequest> entries =
        dice.oneIn(3) ? emptyList() : dice.ask(cluster.nodes(), 8, sizes.get(app)).entries();
    List<ContainerId> releases = dice.oneIn(6) ? oneTaskOf(app) : emptyList();
    List<String> shunned = dice.oneIn(12) ? onePlace() : emptyList();
    List<String> pardoned = dice.oneIn(4) ? onePlace() : emptyList();
    note(
        "%s asks %s, releases %s, blacklists %s, pardons %s",
        app,
        Describe.entries(entries),
        releases.stream().map(ContainerId::getContainerId).collect(toList()),
        shunned,
        pardoned);
    cluster.update();
    Allocation answer = app.allocate(entries, releases, shunned, pardoned);
    note(
        "%s gets %s, has headroom %s, still wants %s",
        app,
        Describe.containers(answer.getContainers().stream()),
        answer.getResourceLimit(),
        Describe.entries(app.attempt().getAppSchedulingInfo().getAllResourceRequests()));
  }

  private void endOrMove(App app) {
    String queue = dice.among(tree.leaves());
    if (dice.oneIn(2) && movesCleanly(app, queue)) {
      note("%s moves to %s: %s", app, queue, app.tryMoveTo(queue) ? "done" : "refused");
    } else if (app.isRunning() && dice.oneIn(2)) {
      app.finish();
      note("%s finishes", app);
    } else {
      app.kill();
      note("%s is killed", app);
    }
  }

  /**
   * FairScheduler does not charge a moved master to its new leaf, and a moved app keeps any part of
   * its old share that the new leaf's policy does not set.
   */
  private boolean movesCleanly(App app, String queue) {
    QueueManager queues = ((FairScheduler) cluster.scheduler()).getQueueManager();
    String from = queues.getQueue(app.rmApp().getQueue()).getPolicy().getName();
    String to = queues.getQueue(queue).getPolicy().getName();
    return app.master() == null && from.equals(to) && !to.equals(FifoPolicy.NAME);
  }

  private List<ContainerId> oneTaskOf(App app) {
    return app.attempt().getLiveContainers().stream()
        .filter(container -> !container.isAMContainer())
        .map(RMContainer::getContainerId)
        .sorted()
        .limit(1)
        .collect(toList());
  }

  private List<String> onePlace() {
    Node node = dice.among(cluster.nodes());
    return singletonList(dice.oneIn(4) ? node.rack() : node.host());
  }

  private Resource taskSize() {
    int gigabytes = dice.oneIn(3) ? dice.between(2, 4) : 1;
    return resource(gigabytes, dice.oneIn(3) ? dice.between(2, 3) : 1, dice.between(0, 1));
  }

  private Resource resource(int gigabytes, int vcores, int gpuCount) {
    Resource resource = Resource.newInstance(1024 * gigabytes, vcores);
    if (gpus) {
      resource.setResourceValue(GPU, gpuCount);
    }
    return resource;
  }

  private void note(String format, Object... values) {
    transcript.add(values.length == 0 ? format : String.format(Locale.ROOT, format, values));
  }
}
