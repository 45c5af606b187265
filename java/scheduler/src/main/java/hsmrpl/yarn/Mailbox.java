package hsmrpl.yarn;

import java.util.ArrayList;
import java.util.List;

/** Many threads add, and one at a time takes. Two lists change places, so there is no garbage. */
final class Mailbox<T> {
  private List<T> filling = new ArrayList<>();
  private List<T> taken = new ArrayList<>();
  private volatile boolean hasMail;

  synchronized void add(T item) {
    filling.add(item);
    hasMail = true;
  }

  /** All that was added since the last call, oldest first. It is valid until the next. */
  List<T> takeAll() {
    taken.clear();
    if (hasMail) {
      synchronized (this) {
        List<T> full = filling;
        filling = taken;
        taken = full;
        hasMail = false;
      }
    }
    return taken;
  }
}
