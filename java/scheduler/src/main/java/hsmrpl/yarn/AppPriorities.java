package hsmrpl.yarn;

import java.util.concurrent.ExecutionException;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.SettableFuture;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** An app's priority lives in its submission context, which survives restarts. Needs no lock. */
public final class AppPriorities {
  private AppPriorities() {}

  /** Zero if the app is null or has none. */
  public static int of(RMApp app) {
    ApplicationSubmissionContext context =
        app == null ? null : app.getApplicationSubmissionContext();
    return context == null || context.getPriority() == null
        ? 0
        : context.getPriority().getPriority();
  }

  /** The priority that a request for {@code wanted}, which may be null, gets. */
  public static Priority capped(Priority wanted, Priority maximum) {
    int value = wanted == null ? 0 : wanted.getPriority();
    return Priority.newInstance(Math.min(value, maximum.getPriority()));
  }

  /** Saves a new priority and completes {@code saved}. If the store fails, the old one stays. */
  public static void save(
      RMApp app, Priority priority, RMStateStore store, SettableFuture<Object> saved)
      throws YarnException {
    ApplicationSubmissionContext context = app.getApplicationSubmissionContext();
    Priority old = context.getPriority();
    context.setPriority(priority);
    ApplicationStateData state =
        ApplicationStateData.newInstance(
            app.getSubmitTime(),
            app.getStartTime(),
            context,
            app.getUser(),
            app.getRealUser(),
            app.getCallerContext());
    state.setApplicationTimeouts(app.getApplicationTimeouts());
    state.setLaunchTime(app.getLaunchTime());
    store.updateApplicationStateSynchronously(state, false, saved);
    // A store that is fenced drops the update without a word, and the caller would wait for ever.
    saved.setException(new YarnException("the state store is not active"));
    try {
      Uninterruptibles.getUninterruptibly(saved);
    } catch (ExecutionException e) {
      context.setPriority(old);
      throw new YarnException(
          "Could not save the priority of " + app.getApplicationId(), e.getCause());
    }
  }
}
