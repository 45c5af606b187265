package hsmrpl.yarn;

import static java.util.Collections.singleton;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;

class AppProfileTest {
  @Test
  void runsOfOneJobDifferOnlyInDatesAndIds() {
    assertEquals(name("report 2026-01-31T02:00"), name("report 2027-11-01T14:30"));
    assertEquals(
        name("HIVE-3f2a9c1e-77b0-4c1d-9e2f-0a1b2c3d4e5f"),
        name("HIVE-abcdefab-0000-ffff-1a2b-ffeeddccbbaa"));
    assertNotEquals(name("report 2026"), name("export 2026"));
  }

  @Test
  void aTagOverridesTheName() {
    assertEquals(
        AppProfile.jobName("spark", "one", singleton("hsmrpl.job:etl")),
        AppProfile.jobName("tez", "another", singleton("hsmrpl.job:etl")));
  }

  @Test
  void anAppWithoutANameDoesNotRecur() {
    assertNull(name(null));
    assertNull(name("N/A"));
  }

  private static String name(String appName) {
    return AppProfile.jobName("mapreduce", appName, singleton("other-tag"));
  }
}
