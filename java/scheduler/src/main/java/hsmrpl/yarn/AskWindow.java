package hsmrpl.yarn;

import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * Which of an app's requests the kernel sees. Nearly always that is all of them. An app past the
 * limits is shown a part at a time, so that it takes bounded memory and time and is still served.
 */
final class AskWindow {
  static final int MAX_REQUESTS = 256;

  /** The most entries for hosts and racks, over all its requests. */
  static final int MAX_ENTRIES = 65_536;

  private Set<SchedulerRequestKey> keys = Collections.emptySet();
  private boolean hidesRequests;
  private boolean hidesPlaces;

  /** Besides the first requests, those after this one are shown; null for none. */
  private SchedulerRequestKey cursor;

  private SchedulerRequestKey lastShown;

  /** The waiting requests that were chosen last. */
  Set<SchedulerRequestKey> keys() {
    return keys;
  }

  boolean hidesRequests() {
    return hidesRequests;
  }

  /** Whether entries for hosts and racks that have no node are left out. */
  boolean hidesPlaces() {
    return hidesPlaces;
  }

  boolean showsAll() {
    return !hidesRequests && !hidesPlaces;
  }

  /** The next choice moves on, in case none of the requests in view can be served. */
  void turn() {
    cursor = lastShown;
  }

  void choose(
      NavigableSet<SchedulerRequestKey> waiting,
      ToIntFunction<SchedulerRequestKey> entries,
      int liveNames) {
    if (cursor != null && waiting.higher(cursor) == null) {
      cursor = null;
    }
    Iterator<SchedulerRequestKey> first = waiting.iterator();
    Iterator<SchedulerRequestKey> later =
        cursor == null ? first : waiting.tailSet(cursor, false).iterator();
    keys = new LinkedHashSet<>();
    long inHadoop = 0;
    long live = 0;
    for (int pick = 0;
        first.hasNext() && keys.size() < MAX_REQUESTS && live < MAX_ENTRIES;
        pick++) {
      boolean picksLater = pick % 2 == 1 && later.hasNext();
      SchedulerRequestKey key = (picksLater ? later : first).next();
      if (keys.add(key)) {
        inHadoop += entries.applyAsInt(key);
        live += Math.min(entries.applyAsInt(key), liveNames);
      }
      if (picksLater || cursor == null) {
        lastShown = key;
      }
    }
    hidesRequests = first.hasNext();
    hidesPlaces = inHadoop > MAX_ENTRIES;
  }
}
