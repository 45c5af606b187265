package hsmrpl.yarn;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;

import hsmrpl.Occupancy;
import hsmrpl.Standing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * Questions to the kernel about many apps or nodes. Each takes the scheduler's lock for one slice
 * at a time, so heartbeats go on in between. Without a kernel, every answer is empty.
 */
public final class Survey {
  /** How many apps or nodes are looked at in one hold of the lock. */
  private static final int SLICE = 256;

  /** So many calls of {@link #nextApps} go round all apps, unless there are very many or few. */
  private static final int CALLS_PER_ROUND = 20;

  private static final int FEWEST_PER_CALL = 8;

  /** The way to the mirror, under the scheduler's write lock. */
  public interface Access {
    <T> T ask(Function<Mirror, T> question, T withoutKernel);
  }

  private final Access access;

  /** Guarded by the scheduler's lock. */
  private int nextNumber;

  public Survey(Access access) {
    this.access = access;
  }

  /** A few of the apps. Successive calls go round all of them. */
  public List<AppStanding> nextApps() {
    return access.ask(mirror -> standings(mirror, nextJobs(mirror)), emptyList());
  }

  /**
   * The apps of each leaf that has any, best rank first. Sorting a leaf is one hold of the lock.
   */
  public SortedMap<String, List<AppStanding>> appsByLeaf() {
    SortedMap<String, List<AppStanding>> byLeaf = new TreeMap<>();
    for (QueueMirror queue : access.<List<QueueMirror>>ask(Survey::occupiedLeaves, emptyList())) {
      List<AppStanding> apps = new ArrayList<>();
      for (List<JobMirror> slice : slices(access.ask(it -> ranked(it, queue), emptyList()))) {
        apps.addAll(access.ask(it -> standings(it, stillIn(it, queue, slice)), emptyList()));
      }
      if (!apps.isEmpty()) {
        byLeaf.put(queue.queue().getName(), apps);
      }
    }
    return byLeaf;
  }

  /** The speeds that have been learnt for these nodes; 1 is average. */
  public <N extends SchedulerNode> Map<NodeId, Float> speeds(List<N> nodes) {
    Map<NodeId, Float> speeds = new HashMap<>();
    for (List<N> slice : slices(nodes)) {
      speeds.putAll(access.ask(mirror -> speeds(mirror, slice), emptyMap()));
    }
    return speeds;
  }

  /** Null without a kernel. */
  public Occupancy occupancy() {
    return access.ask(Mirror::occupancy, null);
  }

  private List<JobMirror> nextJobs(Mirror mirror) {
    List<JobMirror> jobs = new ArrayList<>();
    int bound = mirror.jobs.bound();
    int share = (bound + CALLS_PER_ROUND - 1) / CALLS_PER_ROUND;
    int most = Math.min(Math.max(share, FEWEST_PER_CALL), SLICE);
    for (int seen = 0; seen < bound && jobs.size() < most; seen++) {
      nextNumber = nextNumber < bound ? nextNumber : 0;
      JobMirror job = mirror.jobs.get(nextNumber++);
      if (job != null) {
        jobs.add(job);
      }
    }
    return jobs;
  }

  private static List<QueueMirror> occupiedLeaves(Mirror mirror) {
    List<QueueMirror> queues = new ArrayList<>(mirror.queues().all());
    queues.removeIf(queue -> queue.jobs.isEmpty());
    return queues;
  }

  private static List<JobMirror> ranked(Mirror mirror, QueueMirror leaf) {
    mirror.flush();
    return mirror.byRank(stillIn(mirror, leaf, leaf.jobs));
  }

  /** Between two holds of the lock, apps leave or move, and the kernel may be another. */
  private static List<JobMirror> stillIn(
      Mirror mirror, QueueMirror leaf, Iterable<JobMirror> jobs) {
    List<JobMirror> present = new ArrayList<>();
    for (JobMirror job : jobs) {
      if (mirror.jobs.get(job.number) == job && job.leaf() == leaf) {
        present.add(job);
      }
    }
    return present;
  }

  private static List<AppStanding> standings(Mirror mirror, List<JobMirror> jobs) {
    mirror.flush();
    int[] numbers = jobs.stream().mapToInt(job -> job.number).toArray();
    long now = mirror.now();
    Standing[] standings = mirror.kernel.standings(numbers, now);
    List<AppStanding> apps = new ArrayList<>(jobs.size());
    for (int i = 0; i < standings.length; i++) {
      apps.add(new AppStanding(jobs.get(i), standings[i], now));
    }
    return apps;
  }

  private static Map<NodeId, Float> speeds(Mirror mirror, List<? extends SchedulerNode> slice) {
    List<SchedulerNode> nodes = new ArrayList<>(slice);
    nodes.removeIf(node -> mirror.nodes.number(node) == NodeMirror.UNKNOWN);
    int[] numbers = nodes.stream().mapToInt(mirror.nodes::number).toArray();
    float[] speeds = mirror.kernel.nodeSpeeds(numbers, mirror.now());
    Map<NodeId, Float> known = new HashMap<>();
    for (int i = 0; i < speeds.length; i++) {
      if (!Float.isNaN(speeds[i])) {
        known.put(nodes.get(i).getNodeID(), speeds[i]);
      }
    }
    return known;
  }

  private static <T> List<List<T>> slices(List<T> all) {
    List<List<T>> slices = new ArrayList<>();
    for (int start = 0; start < all.size(); start += SLICE) {
      slices.add(all.subList(start, Math.min(start + SLICE, all.size())));
    }
    return slices;
  }
}
