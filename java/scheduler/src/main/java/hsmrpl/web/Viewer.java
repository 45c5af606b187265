package hsmrpl.web;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_AUTHORIZATION;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.HADOOP_SECURITY_INSTRUMENTATION_REQUIRES_ADMIN;

import java.security.Principal;
import java.util.HashMap;
import java.util.Map;
import javax.servlet.http.HttpServletRequest;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** What the sender of one request may see, by the rules of the ResourceManager's own pages. */
final class Viewer {
  private final ResourceManager rm;
  private final HttpServletRequest request;
  private final boolean hidesOthersApps;

  /** Null where the web server lets in callers without a name. Hadoop shows them all apps. */
  private final UserGroupInformation user;

  /** Each such check takes the scheduler's read lock, so it is made once for a queue. */
  private final Map<String, Boolean> administers = new HashMap<>();

  Viewer(ResourceManager rm, HttpServletRequest request) {
    this.rm = rm;
    this.request = request;
    hidesOthersApps =
        rm.getConfig()
            .getBoolean(
                YarnConfiguration.FILTER_ENTITY_LIST_BY_USER,
                YarnConfiguration.DEFAULT_DISPLAY_APPS_FOR_LOGGED_IN_USER);
    Principal principal = request.getUserPrincipal();
    user = principal == null ? null : UserGroupInformation.createRemoteUser(principal.getName());
  }

  /** Null for a caller without a name. */
  String name() {
    return user == null ? null : user.getShortUserName();
  }

  /** Whether the stock list of apps would have it, with its id, name and user. */
  boolean mayList(RMApp app) {
    return !hidesOthersApps || mayView(app);
  }

  /** Whether the stock pages would show its requests and containers. */
  boolean mayView(RMApp app) {
    return user == null
        || rm.getApplicationACLsManager()
            .checkAccess(
                user, ApplicationAccessType.VIEW_APP, app.getUser(), app.getApplicationId())
        || administers.computeIfAbsent(app.getQueue(), queue -> administersQueueOf(app));
  }

  /** Whether {@code /conf} and {@code /jmx} would answer. */
  boolean mayInspect() {
    Configuration conf = rm.getConfig();
    boolean isForAdministrators =
        conf.getBoolean(HADOOP_SECURITY_INSTRUMENTATION_REQUIRES_ADMIN, false)
            && conf.getBoolean(HADOOP_SECURITY_AUTHORIZATION, false);
    String name = request.getRemoteUser();
    return !isForAdministrators
        || name != null
            && HttpServer2.userHasAdministratorAccess(request.getServletContext(), name);
  }

  private boolean administersQueueOf(RMApp app) {
    return rm.getQueueACLsManager()
        .checkAccess(user, QueueACL.ADMINISTER_QUEUE, app, request.getRemoteAddr(), null);
  }
}
