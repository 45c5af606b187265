package hsmrpl.demo.cluster;

import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Waits for the cluster, which announces nothing, by asking it again and again. */
public final class Await {
  /** Far longer than any step takes on a busy machine; it only turns a hang into an error. */
  static final Duration PATIENCE = Duration.ofMinutes(15);

  private static final long POLL_MS = 250;

  /** A question to the cluster. */
  public interface Condition {
    boolean holds() throws IOException, YarnException, InterruptedException;
  }

  private Await() {}

  public static void until(String what, Condition condition)
      throws IOException, YarnException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.holds()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("waited " + PATIENCE.toMinutes() + " minutes in vain until " + what);
      }
      Thread.sleep(POLL_MS);
    }
  }
}
