package hsmrpl.demo;

import java.util.List;

/** The workload's results under one scheduler. The first job is the large one. */
final class Outcome {
  final List<JobResult> jobs;

  /** Whether the Rust kernel served every heartbeat. */
  final boolean kernelDecided;

  Outcome(List<JobResult> jobs, boolean kernelDecided) {
    this.kernelDecided = kernelDecided;
    this.jobs = jobs;
  }

  /** The small jobs that were submitted right behind the large one, and so compete with it. */
  List<JobResult> followers() {
    return jobs.subList(1, Trial.JOBS_AT_ONCE);
  }

  /** Eq. 5, in percent: the maps that ran on a worker holding their data, of all maps. */
  double localityPercent() {
    long local = jobs.stream().mapToLong(job -> job.localMaps).sum();
    return 100.0 * local / jobs.stream().mapToLong(job -> job.maps).sum();
  }

  double meanSmallSeconds() {
    return jobs.stream().skip(1).mapToDouble(JobResult::seconds).average().getAsDouble();
  }

  /** How many followers finished before the large job. */
  long overtakers() {
    JobResult large = jobs.get(0);
    return followers().stream().filter(small -> small.finishMs < large.finishMs).count();
  }
}
