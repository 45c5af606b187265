package hsmrpl.differential;

import static java.util.stream.Collectors.joining;

import hsmrpl.testkit.App;
import hsmrpl.testkit.Cluster;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.Internals;

/** A scheduler's state as text that is the same on every run: sorted, and free of time stamps. */
final class Describe {
  private Describe() {}

  static String containers(Stream<Container> containers) {
    return sorted(containers.map(Describe::container));
  }

  static String entries(List<ResourceRequest> entries) {
    return sorted(entries.stream().map(Describe::entry));
  }

  /** What the last update worked out for the leaves and apps that may run. */
  static String shares(Cluster cluster, List<String> leaves, List<App> apps) {
    FairScheduler scheduler = (FairScheduler) cluster.scheduler();
    StringBuilder line = new StringBuilder("usage, demand, share:");
    for (String name : leaves) {
      FSLeafQueue leaf = scheduler.getQueueManager().getLeafQueue(name, false);
      if (leaf.getNumRunnableApps() > 0) {
        append(line, name, leaf.getResourceUsage(), leaf.getDemand(), leaf.getFairShare());
        append(line, name + " masters", Internals.masterUsage(leaf));
      }
    }
    for (App app : apps) {
      FSAppAttempt attempt = (FSAppAttempt) app.attempt();
      if (Internals.isRunnable(attempt)) {
        append(line, app, attempt.getResourceUsage(), attempt.getDemand(), attempt.getFairShare());
      }
    }
    return line.toString();
  }

  private static void append(StringBuilder line, Object who, Resource... amounts) {
    line.append(" [").append(who);
    for (Resource amount : amounts) {
      line.append(' ').append(amount.getMemorySize()).append('/').append(amount.getVirtualCores());
    }
    line.append(']');
  }

  private static String container(Container container) {
    ContainerId id = container.getId();
    int app = id.getApplicationAttemptId().getApplicationId().getId();
    String request = "p" + container.getPriority() + "/" + container.getAllocationRequestId();
    return "app " + app + " #" + id.getContainerId() + " " + request;
  }

  private static String entry(ResourceRequest entry) {
    String request = "p" + entry.getPriority() + "/" + entry.getAllocationRequestId();
    String count = entry.getResourceName() + "=" + entry.getNumContainers();
    String size =
        ResourceRequest.isAnyLocation(entry.getResourceName())
            ? " of " + entry.getCapability()
            : "";
    return request + " " + count + (entry.getRelaxLocality() ? "" : " strict") + size;
  }

  private static String sorted(Stream<String> items) {
    return items.sorted().collect(joining(", ", "[", "]"));
  }
}
