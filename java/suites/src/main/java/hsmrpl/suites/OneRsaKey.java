package hsmrpl.suites;

import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;

/**
 * Hands out the same RSA key again and again. Every ResourceManager that a test starts makes one
 * for its web proxy, which would be most of a suite's CPU time.
 */
public final class OneRsaKey extends KeyPairGeneratorSpi {
  private static volatile KeyPair key;

  static void install() throws NoSuchAlgorithmException {
    key = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    Provider provider =
        new Provider("OneRsaKey", 1, "for tests") {
          private static final long serialVersionUID = 1;
        };
    provider.put("KeyPairGenerator.RSA", OneRsaKey.class.getName());
    Security.insertProviderAt(provider, 1);
  }

  @Override
  public void initialize(int bits, SecureRandom random) {}

  @Override
  public KeyPair generateKeyPair() {
    return key;
  }
}
