package hsmrpl.demo.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;

/**
 * The ground that an embedded cluster stands on: a temporary folder, host names, settings, and the
 * daemons started so far. Closing it, or the JVM's exit, stops the daemons and deletes the folder.
 *
 * <p>A JVM chooses its source of host names at its first look-up, so it can have one site, which
 * must be created before any network use.
 */
public final class Site implements Closeable {
  /** Starts something that must be stopped again. */
  public interface Starter<T extends Closeable> {
    T start() throws IOException;
  }

  /** Above the priorities of Hadoop's own shutdown hooks, which close what the daemons use. */
  private static final int STOP_PRIORITY = 100;

  private static final String ONE_QUEUE = "<allocations><queue name='default'/></allocations>";

  private final Path dir;
  private final Path logs;
  private final List<Worker> workers = new ArrayList<>();
  private final Configuration settings = new Configuration(false);
  private final Map<String, String> overrides;
  private final Set<Integer> portsGiven = new HashSet<>();
  private final Deque<Closeable> running = new ArrayDeque<>();
  private int slowWorkers;
  private boolean closed;

  /**
   * @param keptLogs where the daemons' and containers' logs stay, or null to discard them
   * @param overrides Hadoop properties that win over all others
   */
  public Site(int workerCount, Path keptLogs, Map<String, String> overrides) throws IOException {
    this.overrides = overrides;
    dir = Files.createTempDirectory("hsmrpl-demo-");
    logs = keptLogs == null ? dir.resolve("logs") : keptLogs.toAbsolutePath();
    // Two hooks, so that a daemon that cannot stop keeps neither the JVM nor the folder.
    ShutdownHookManager.get().addShutdownHook(this::stopDaemons, STOP_PRIORITY);
    ShutdownHookManager.get().addShutdownHook(this::deleteFolder, STOP_PRIORITY - 1);
    for (int number = 1; number <= workerCount; number++) {
      workers.add(new Worker(number));
    }
    nameHosts();
    logToFile();
    Files.write(dir.resolve("fair-scheduler.xml"), Collections.singleton(ONE_QUEUE));
    // Lets several daemons of one kind register their metrics in one JVM.
    DefaultMetricsSystem.setMiniClusterMode(true);
    settings.addResource(Site.class.getResource("cluster-site.xml"));
    set("demo.dir", dir.toString());
    set("demo.logs", logs.toString());
    Jvms.configure(this);
    // Hadoop otherwise takes the resource types and their minimums from the class path's files.
    ResourceUtils.resetResourceTypes(conf());
  }

  /** This machine in a file for {@code jdk.net.hosts.file}, found without a look-up. */
  public static String ownHostsLine() throws IOException {
    return "127.0.0.1 localhost "
        + Files.readAllLines(Paths.get("/proc/sys/kernel/hostname")).get(0);
  }

  private void nameHosts() throws IOException {
    List<String> hosts = new ArrayList<>();
    List<String> racks = new ArrayList<>();
    hosts.add(ownHostsLine());
    for (Worker worker : workers) {
      hosts.add(worker.address + " " + worker.name);
      racks.add(worker.address + " " + worker.rack);
      racks.add(worker.name + " " + worker.rack);
    }
    Files.write(dir.resolve("racks"), racks);
    System.setProperty("jdk.net.hosts.file", Files.write(hostsFile(), hosts).toString());
  }

  private void logToFile() throws IOException {
    PatternLayout layout = new PatternLayout("%d{ISO8601} %p %c{1}: %m%n");
    Files.createDirectories(logs);
    Logger.getRootLogger().addAppender(new FileAppender(layout, logs + "/cluster.log", false));
    Logger.getRootLogger().setLevel(Level.INFO);
    // Jersey logs its start-up to the terminal through the JDK's own logging.
    java.util.logging.LogManager.getLogManager().reset();
  }

  public Path dir() {
    return dir;
  }

  public Path logs() {
    return logs;
  }

  Path hostsFile() {
    return dir.resolve("hosts");
  }

  public List<Worker> workers() {
    return Collections.unmodifiableList(workers);
  }

  /** Sets a Hadoop property for whatever starts from now on. */
  public void set(String key, String value) {
    settings.set(key, value);
  }

  /** Hadoop's defaults with this site's settings over them. */
  public Configuration conf() {
    return conf(Collections.emptyMap());
  }

  /** The same with further settings, which the overrides still beat. */
  Configuration conf(Map<String, String> further) {
    Configuration conf = new YarnConfiguration();
    conf.addResource(settingsInForce(further));
    return conf;
  }

  /** The configuration of one worker's daemons. */
  Configuration conf(Worker worker) {
    Configuration conf = conf(Collections.singletonMap("demo.worker", worker.name));
    if (workers.indexOf(worker) < slowWorkers) {
      Jvms.slowDown(conf);
    }
    return conf;
  }

  /** Makes the first so many workers slow, from the next start of YARN. */
  public void slowDown(int workerCount) {
    slowWorkers = workerCount;
  }

  /** Writes the settings as yarn-site.xml in this folder, for a process of its own to read. */
  public Path writeConf(Path folder, Map<String, String> further) throws IOException {
    Files.createDirectories(folder);
    try (OutputStream file = Files.newOutputStream(folder.resolve("yarn-site.xml"))) {
      settingsInForce(further).writeXml(file);
    }
    return folder;
  }

  private Configuration settingsInForce(Map<String, String> further) {
    Configuration inForce = new Configuration(settings);
    further.forEach(inForce::set);
    overrides.forEach(inForce::set);
    return inForce;
  }

  /** A loopback address with a free port, for a server that others must find before it starts. */
  public String freeAddress() throws IOException {
    while (true) {
      try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        if (portsGiven.add(probe.getLocalPort())) {
          return "localhost:" + probe.getLocalPort();
        }
      }
    }
  }

  /**
   * Starts a daemon and closes it with the site, so its {@code close} must bear a second call. An
   * exit of the JVM waits for a start in progress, and so never leaves half a daemon behind.
   */
  public synchronized <T extends Closeable> T start(Starter<T> starter) throws IOException {
    if (closed) {
      throw new IOException("the cluster has been stopped");
    }
    T daemon = starter.start();
    running.push(daemon);
    return daemon;
  }

  @Override
  public void close() {
    stopDaemons();
    deleteFolder();
  }

  private synchronized void stopDaemons() {
    closed = true;
    while (!running.isEmpty()) {
      IOUtils.closeStream(running.pop());
    }
  }

  private void deleteFolder() {
    FileUtil.fullyDelete(dir.toFile());
  }
}
