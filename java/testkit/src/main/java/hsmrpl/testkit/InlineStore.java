package hsmrpl.testkit;

import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;

/** An in-memory state store that writes on the caller's thread, so that no write is in flight. */
final class InlineStore extends MemoryRMStateStore {
  @Override
  @SuppressWarnings("rawtypes") // As Hadoop declares it.
  protected EventHandler getRMStateStoreEventHandler() {
    return rmStateStoreEventHandler;
  }
}
