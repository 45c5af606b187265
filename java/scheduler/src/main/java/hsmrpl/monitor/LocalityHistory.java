package hsmrpl.monitor;

import hsmrpl.Decisions.Locality;
import hsmrpl.yarn.Stats;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Grants by locality over the last day. */
public final class LocalityHistory {
  static final long SAMPLE_MS = 10_000;

  private static final long KEPT_SAMPLES = 24 * 3_600_000 / SAMPLE_MS;

  private final Stats stats;

  /** Each runs from the scheduler's start. */
  private final Deque<Period> totals = new ArrayDeque<>();

  /** The grants between two times. */
  public static final class Period {
    public final long from;
    public final long to;
    public final long node;
    public final long rack;
    public final long remote;

    /** For requests that prefer no place, such as masters and reduces. */
    public final long unplaced;

    private Period(long now, Stats stats) {
      from = 0;
      to = now;
      node = stats.grants(Locality.NODE);
      rack = stats.grants(Locality.RACK);
      remote = stats.grants(Locality.REMOTE);
      unplaced = stats.grants(Locality.UNPLACED);
    }

    private Period(Period before, Period after) {
      from = before.to;
      to = after.to;
      node = after.node - before.node;
      rack = after.rack - before.rack;
      remote = after.remote - before.remote;
      unplaced = after.unplaced - before.unplaced;
    }

    /** The grants for requests that prefer a place. */
    public long placed() {
      return node + rack + remote;
    }
  }

  LocalityHistory(Stats stats) {
    this.stats = stats;
  }

  synchronized void sample(long now) {
    if (totals.size() > KEPT_SAMPLES) {
      totals.removeFirst();
    }
    totals.addLast(new Period(now, stats));
  }

  /** All that is kept, up to now, in at most so many periods. The oldest comes first. */
  public synchronized List<Period> periods(int most, long now) {
    List<Period> marks = new ArrayList<>(totals);
    marks.add(new Period(now, stats));
    int last = marks.size() - 1;
    int stride = (last + most - 1) / most;
    List<Period> periods = new ArrayList<>();
    for (int start = 0; start < last; start += stride) {
      periods.add(new Period(marks.get(start), marks.get(Math.min(start + stride, last))));
    }
    return periods;
  }
}
