package hsmrpl.yarn;

import hsmrpl.RequestConfig.Role;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/** One request that the kernel knows: an app's entries under one priority and allocation id. */
final class Ask {
  final int number;
  final SchedulerRequestKey key;
  final Resource size;
  final Role role;
  final boolean isReservable;

  /** Tells this request from earlier ones with its number, whose decisions may be in flight. */
  final long tag;

  /** The argument that Hadoop allocates by. Only its size is read. */
  final PendingAsk one;

  /** The number of containers wanted in all. */
  int wanted;

  /** How many entries Hadoop held for it when last seen. */
  int entries;

  Ask(
      int number,
      int serial,
      SchedulerRequestKey key,
      Resource size,
      Role role,
      boolean isReservable) {
    this.number = number;
    this.key = key;
    this.size = Resources.clone(size);
    this.role = role;
    this.isReservable = isReservable;
    tag = (long) serial << 32 | number;
    one = new PendingAsk(this.size, 1);
  }

  static int numberIn(long tag) {
    return (int) tag;
  }
}
