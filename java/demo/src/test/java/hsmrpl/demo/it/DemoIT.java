package hsmrpl.demo.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.demo.cluster.Await;
import hsmrpl.demo.cluster.Jvms;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo as a guest on someone's machine. */
class DemoIT {
  /** The test waits for the listeners of a master: two RPC servers and its pages. */
  private static final int MASTER_LISTENERS = 3;

  @Test
  void itListensOnLoopbackOnlyAndLeavesNothingWhenInterrupted(@TempDir Path tmp) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + tmp,
                "-jar",
                Jvms.demoJar().toString(),
                "--schedulers=stock")
            .redirectErrorStream(true)
            .redirectOutput(Jvms.buildDir().resolve("interrupted-demo.log").toFile());
    command.environment().put("MARKER", tmp.toString());
    // Containers inherit no marker, but their environment names the site's folder.
    Processes containers = new Processes(tmp + "/hsmrpl-demo-");
    Processes all = new Processes(tmp.toString());

    Process demo = command.start();
    try {
      Await.until(
          "a master is up",
          () -> !demo.isAlive() || containers.listeningAddresses().size() >= MASTER_LISTENERS);
      assertTrue(demo.isAlive(), "the demo ended early");
      List<String> addresses = all.listeningAddresses();
      assertTrue(addresses.size() > containers.listeningAddresses().size());
      assertTrue(addresses.stream().allMatch(Processes::isLoopback), addresses.toString());
    } finally {
      // The JVM treats SIGTERM as it does Ctrl-C, which a background job would ignore.
      demo.destroy();
    }

    assertTrue(demo.waitFor(2, TimeUnit.MINUTES));
    assertEquals(Collections.emptyList(), all.alive());
    assertEquals(Collections.emptyList(), Arrays.asList(tmp.toFile().list()));
  }
}
