package hsmrpl;

import java.security.SecureRandom;

/** Turns the names of hosts and racks into the numbers by which the kernel knows them. */
public final class Places {
  /** Secret, so that nobody can work out a name that collides with a host's. */
  private static final long SEED = new SecureRandom().nextLong();

  private Places() {}

  /** A 64-bit hash of the name, which is the same throughout this process. */
  public static long of(String name) {
    long hash = SEED;
    for (int i = 0; i < name.length(); i++) {
      hash = (hash ^ name.charAt(i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
