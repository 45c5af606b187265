package hsmrpl.bench.cost;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * One scheduler under one load at every size, in a JVM of its own, so that no scheduler runs on
 * code that was compiled for another.
 */
final class Trial implements Serializable {
  private static final long serialVersionUID = 1;

  /** The JIT compiler gets this many times the measured time, on a small cluster, beforehand. */
  private static final int COMPILER_WARM_UP = 3;

  private static final Size COMPILER_WARM_UP_SIZE = new Size("80x20x2");

  private final Contender contender;
  private final Load load;
  private final Size[] sizes;
  private final double seconds;
  private final long seed;

  Trial(Contender contender, Load load, Size[] sizes, double seconds, long seed) {
    this.contender = contender;
    this.load = load;
    this.sizes = sizes;
    this.seconds = seconds;
    this.seed = seed;
  }

  /** The cost at each size. */
  Cost[] runInNewJvm(List<String> jvmOptions) throws Exception {
    Path exchange = Files.createTempFile("hsmrpl-trial", null);
    try {
      write(exchange, this);
      List<String> command = new ArrayList<>();
      command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(jvmOptions);
      command.add("-cp");
      command.add(System.getProperty("java.class.path"));
      command.add(Trial.class.getName());
      command.add(exchange.toString());
      Process jvm =
          new ProcessBuilder(command)
              .redirectOutput(Redirect.INHERIT)
              .redirectError(Redirect.INHERIT)
              .start();
      if (jvm.waitFor() != 0) {
        throw new IOException(contender + " failed under load " + load);
      }
      return (Cost[]) read(exchange);
    } finally {
      Files.delete(exchange);
    }
  }

  /** Replaces the trial in the named file with its result. */
  public static void main(String[] arguments) throws Exception {
    // The ResourceManager's threads would keep a failed JVM alive.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Path exchange = Paths.get(arguments[0]);
    write(exchange, ((Trial) read(exchange)).run());
    System.exit(0);
  }

  Cost[] run() {
    try (Workload small = new Workload(contender, COMPILER_WARM_UP_SIZE, load, seed)) {
      small.run(COMPILER_WARM_UP * seconds, false);
    }
    Cost[] costs = new Cost[sizes.length];
    for (int row = 0; row < sizes.length; row++) {
      System.err.println(load + ": " + contender + " at " + sizes[row]);
      try (Workload workload = new Workload(contender, sizes[row], load, seed)) {
        workload.run(seconds, false);
        costs[row] = workload.run(seconds, true);
      }
    }
    return costs;
  }

  private static void write(Path file, Object value) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(value);
    }
  }

  private static Object read(Path file) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
      return in.readObject();
    }
  }
}
