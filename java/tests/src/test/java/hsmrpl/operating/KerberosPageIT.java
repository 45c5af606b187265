package hsmrpl.operating;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import hsmrpl.testkit.App;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Setup;
import java.io.File;
import java.io.InputStream;
import java.net.URL;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.AuthenticationFilterInitializer;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Under Kerberos, Hadoop rewrites the list of filters that the page has joined. */
class KerberosPageIT {
  private static final String HTTP = "HTTP/127.0.0.1";

  @TempDir File folder;

  @Test
  void thePageNeedsATicketAndFollowsTheAcls() throws Exception {
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), folder);
    kdc.start();
    try {
      kdc.createPrincipal(new File(keytab()), "yarn", HTTP, "alice", "bob");
      try (Site site = new Site(secure(kdc.getRealm()))) {
        App app = site.cluster.app("root.q").user("alice").master(1024, 1).submit();
        site.cluster.await("the app is accepted", () -> app.rmApp().getCurrentAppAttempt() != null);
        site.cluster.tick();

        assertEquals(401, site.status("/hsmrpl"));
        assertEquals(401, site.status("/hsmrpl/json?user.name=alice"));
        JsonNode owners = reportFor("alice", site);
        assertEquals(
            "NO_NODES", owners.at("/queues/0/apps/0/detail/obstacle").asText(), owners::toString);
        assertTrue(reportFor("bob", site).at("/queues/0/apps/0/detail").isNull());
      }
    } finally {
      kdc.stop();
    }
  }

  private Setup secure(String realm) {
    return Cluster.hsmrpl()
        .set("hadoop.security.authentication", "kerberos")
        .set(YarnConfiguration.RM_PRINCIPAL, "yarn@" + realm)
        .set(YarnConfiguration.RM_KEYTAB, keytab())
        .set("hadoop.http.filter.initializers", AuthenticationFilterInitializer.class.getName())
        .set("hadoop.http.authentication.type", "kerberos")
        .set("hadoop.http.authentication.kerberos.principal", HTTP + "@" + realm)
        .set("hadoop.http.authentication.kerberos.keytab", keytab())
        .set(YarnConfiguration.YARN_ACL_ENABLE, true)
        .set(YarnConfiguration.YARN_ADMIN_ACL, "yarn")
        .allocations("<queue name='root'><aclAdministerApps> </aclAdministerApps></queue>");
  }

  private JsonNode reportFor(String user, Site site) throws Exception {
    URL url = new URL(site.url("/hsmrpl/json"));
    PrivilegedExceptionAction<InputStream> fetch =
        () ->
            new AuthenticatedURL()
                .openConnection(url, new AuthenticatedURL.Token())
                .getInputStream();
    JsonNode report =
        new ObjectMapper()
            .readTree(
                UserGroupInformation.loginUserFromKeytabAndReturnUGI(user, keytab()).doAs(fetch));
    assertEquals(user, report.get("viewer").asText());
    return report;
  }

  private String keytab() {
    return new File(folder, "all.keytab").getPath();
  }
}
