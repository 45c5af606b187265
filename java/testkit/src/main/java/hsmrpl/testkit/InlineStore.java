package hsmrpl.testkit;

import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.MemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.impl.pb.ApplicationStateDataPBImpl;

/**
 * An in-memory state store that writes on the caller's thread, so that no write is ever in flight.
 * Like a real store it keeps copies, which later changes to an app do not reach.
 */
public final class InlineStore extends MemoryRMStateStore {
  private long nextEpoch;

  /** Takes over what the store of the previous active ResourceManager held. */
  void inherit(InlineStore old) {
    nextEpoch = old.nextEpoch;
    getState().getApplicationState().putAll(old.getState().getApplicationState());
    storeOrUpdateAMRMTokenSecretManagerState(
        old.getState().getAMRMTokenSecretManagerState(), false);
  }

  @Override
  public synchronized long getAndIncrementEpoch() {
    return nextEpoch++;
  }

  @Override
  public synchronized RMState loadState() throws Exception {
    RMState state = super.loadState();
    state.getApplicationState().replaceAll((id, app) -> copy(app));
    return SharedCertificate.addTo(state);
  }

  @Override
  public synchronized void storeApplicationStateInternal(ApplicationId id, ApplicationStateData app)
      throws Exception {
    super.storeApplicationStateInternal(id, copy(app));
  }

  @Override
  public synchronized void updateApplicationStateInternal(
      ApplicationId id, ApplicationStateData app) throws Exception {
    // A move that races with the app's end writes a state that no ResourceManager can recover.
    if (app.getApplicationSubmissionContext().getAMContainerSpec() != null) {
      super.updateApplicationStateInternal(id, copy(app));
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // As Hadoop declares it.
  protected EventHandler getRMStateStoreEventHandler() {
    return rmStateStoreEventHandler;
  }

  private static ApplicationStateData copy(ApplicationStateData app) {
    ApplicationStateData copy = new ApplicationStateDataPBImpl(app.getProto());
    copy.attempts.putAll(app.attempts);
    return copy;
  }
}
