package hsmrpl.demo.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.ResourceView;
import org.apache.hadoop.yarn.server.nodemanager.webapp.WebServer;
import org.apache.hadoop.yarn.server.security.ApplicationACLsManager;

/** A NodeManager for each worker, in this JVM. Their containers are processes of their own. */
public final class NodeManagers implements Closeable {
  private final Map<Worker, NodeManager> nodeManagers = new LinkedHashMap<>();

  private NodeManagers() {}

  /** Returns when all have registered with the site's ResourceManager. */
  public static NodeManagers start(Site site) throws IOException {
    NodeManagers all = site.start(NodeManagers::new);
    for (Worker worker : site.workers()) {
      site.start(() -> all.add(worker, site.conf(worker)));
    }
    return all;
  }

  private synchronized NodeManagers add(Worker worker, Configuration conf) {
    NodeManager nodeManager = new WithoutPages();
    nodeManagers.put(worker, nodeManager);
    // Reducers look for the shuffle service at the worker's own address.
    System.setProperty(LoopbackAgent.HOST_PROPERTY, worker.name);
    nodeManager.init(conf);
    nodeManager.start();
    return this;
  }

  /** Running containers, and ended ones whose master is not yet known to have heard of it. */
  public synchronized int containersRemembered() {
    return nodeManagers.values().stream()
        .mapToInt(one -> one.getNMContext().getContainers().size())
        .sum();
  }

  /** Stops a worker and its containers as a power cut would: the ResourceManager is not told. */
  public synchronized void kill(Worker worker) {
    stopUnannounced(nodeManagers.get(worker));
  }

  private static void stopUnannounced(NodeManager nodeManager) {
    // A NodeManager that believes itself decommissioned does not unregister.
    nodeManager.getNMContext().setDecommissioned(true);
    nodeManager.stop();
  }

  /** Stops all side by side, since each waits a while for its containers. */
  @Override
  public synchronized void close() {
    CompletableFuture.allOf(
            nodeManagers.values().stream()
                .map(
                    one ->
                        CompletableFuture.runAsync(
                            () -> stopUnannounced(one), stop -> new Thread(stop).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    nodeManagers.clear();
  }

  /** YARN's web framework serves one daemon per JVM, and that is to be the ResourceManager. */
  private static final class WithoutPages extends NodeManager {
    @Override
    protected WebServer createWebServer(
        Context context,
        ResourceView resources,
        ApplicationACLsManager acls,
        LocalDirsHandlerService dirs) {
      return new WebServer(context, resources, acls, dirs) {
        @Override
        protected void serviceStart() {}
      };
    }
  }
}
