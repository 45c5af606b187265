package hsmrpl.demo.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import hsmrpl.demo.cluster.Await;
import hsmrpl.demo.cluster.NodeManagers;
import hsmrpl.demo.cluster.Site;
import hsmrpl.demo.cluster.Yarn;
import java.io.IOException;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * A highly available pair halfway through a roll-out: one ResourceManager on stock FairScheduler
 * and one on HsmrplScheduler. A shell job keeps every worker busy, a wave for each turn as active.
 */
final class HaCluster {
  final ResourceManagerProcess stock;
  final ResourceManagerProcess ours;
  private final Site site;
  private final YarnClient client;
  private final NodeManagers nodeManagers;
  private final ShellJob job;
  private ResourceManagerProcess active;
  private int wave = 1;

  /** Starts with the stock one active, and a job that lasts for this many failovers. */
  HaCluster(Site site, int failovers) throws Exception {
    this.site = site;
    // There is no HDFS, so the shell stages its files in the local home folder.
    System.setProperty("user.home", site.dir().toString());
    site.set(YarnConfiguration.RM_HA_ENABLED, "true");
    site.set(YarnConfiguration.AUTO_FAILOVER_ENABLED, "false");
    site.set(YarnConfiguration.RM_HA_IDS, "stock,ours");
    Yarn.chooseAddresses(site, ".stock");
    Yarn.chooseAddresses(site, ".ours");
    Sites.preserveWork(site, site.dir().resolve("state").toUri().toString());

    stock = new ResourceManagerProcess(site, "stock");
    ours = new ResourceManagerProcess(site, "ours");
    ours.install();
    stock.launch();
    ours.launch();
    stock.awaitUp();
    ours.awaitUp();
    activate(stock);
    nodeManagers = NodeManagers.start(site);
    client = Yarn.connect(site);
    job = new ShellJob(site, workers() * (1 + failovers));
    job.awaitStarted(workers());
  }

  /** Hands over to the standby, which must adopt the running wave and then grant the next. */
  void failOver() throws Exception {
    // Workers would report the last wave's exits again, and the shell's master counts them twice.
    Await.until(
        "old exits are settled", () -> nodeManagers.containersRemembered() <= workers() + 1);
    rmadmin("-transitionToStandby", active.name());
    activate(active == stock ? ours : stock);
    Await.until("the containers are recovered", () -> containersInUse() > workers());
    assertEquals(workers() + 1, containersInUse(), "a container per worker, and the master");

    job.release();
    job.awaitStarted(++wave * workers());
  }

  private void activate(ResourceManagerProcess manager) throws Exception {
    rmadmin("-transitionToActive", manager.name());
    active = manager;
  }

  /** Runs {@code yarn rmadmin}, which must succeed. */
  void rmadmin(String... arguments) throws Exception {
    int status = ToolRunner.run(new RMAdminCLI(site.conf()), arguments);
    assertEquals(0, status, "rmadmin " + String.join(" ", arguments));
  }

  void finishJob() throws Exception {
    job.finish();
    ours.assertTheKernelScheduled();
    assertEquals(
        1,
        app().getCurrentApplicationAttemptId().getAttemptId(),
        "the master must outlive the failovers");
  }

  private int containersInUse() throws IOException, YarnException {
    return app().getApplicationResourceUsageReport().getNumUsedContainers();
  }

  private ApplicationReport app() throws IOException, YarnException {
    return client.getApplications().get(0);
  }

  private int workers() {
    return site.workers().size();
  }
}
