package hsmrpl.demo;

import hsmrpl.demo.cluster.Hdfs;
import hsmrpl.demo.cluster.Worker;
import hsmrpl.demo.jobs.Dataset;
import hsmrpl.demo.jobs.TeraSortProgram;
import hsmrpl.demo.jobs.WordCountProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The demo's jobs in the order of submission: a large one, then small ones behind it. */
final class Workload {
  private static final int LARGE_MAPS = Integer.getInteger("large", 18);
  private static final String[] SMALL_MAPS =
      System.getProperty("small", "3,3,3,3,3,3,3,3,3").split(",");

  final List<Dataset> jobs = new ArrayList<>();
  private final Random random;

  Workload(long seed) {
    random = new Random(seed);
    jobs.add(new Dataset("large", new TeraSortProgram(2), LARGE_MAPS, random));
    for (int small = 0; small < SMALL_MAPS.length; small++) {
      jobs.add(
          new Dataset(
              "small-" + (small + 1),
              small % 2 == 0 ? new WordCountProgram() : new TeraSortProgram(1),
              Integer.parseInt(SMALL_MAPS[small]),
              random));
    }
  }

  /** Spreads each job's blocks over the workers, taken in a random order. */
  void store(Hdfs hdfs, List<Worker> workers) throws IOException {
    List<Worker> holders = new ArrayList<>(workers);
    for (Dataset job : jobs) {
      Collections.shuffle(holders, random);
      job.store(hdfs, holders);
    }
  }
}
