package hsmrpl.testkit;

import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.webproxy.ProxyCA;

/** One web proxy certificate for all clusters. Making its key is nine tenths of a start-up. */
final class SharedCertificate {
  private static final ProxyCA AUTHORITY =
      Cluster.unchecked(
          () -> {
            ProxyCA authority = new ProxyCA();
            authority.init();
            return authority;
          });

  private SharedCertificate() {}

  static RMState addTo(RMState state) {
    state.getProxyCAState().setCaCert(AUTHORITY.getCaCert());
    state.getProxyCAState().setCaPrivateKey(AUTHORITY.getCaKeyPair().getPrivate());
    return state;
  }
}
