package hsmrpl.demo;

import java.io.PrintWriter;
import java.util.concurrent.TimeUnit;

/** Says what the demo is doing, a line at a time, with the time since it began. */
final class Progress {
  private static final long STATUS_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final PrintWriter out;
  private final long startNanos = System.nanoTime();
  private long lastLineNanos = startNanos;

  Progress(PrintWriter out) {
    this.out = out;
  }

  void step(String text) {
    lastLineNanos = System.nanoTime();
    long seconds = TimeUnit.NANOSECONDS.toSeconds(lastLineNanos - startNanos);
    out.printf("%2d:%02d  %s%n", seconds / 60, seconds % 60, text);
    out.flush();
  }

  /** Shown only after a long silence, so it may be called often. */
  void status(String text) {
    if (System.nanoTime() - lastLineNanos >= STATUS_INTERVAL_NANOS) {
      step(text);
    }
  }
}
