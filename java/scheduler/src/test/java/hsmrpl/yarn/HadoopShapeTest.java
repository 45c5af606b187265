package hsmrpl.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.HsmrplRequirements;
import org.junit.jupiter.api.Test;

class HadoopShapeTest {
  static class VendorBuild {
    long count;

    void kept(int argument) {}

    void changed(int argument, boolean added) {}

    private void hidden() {}
  }

  static class Subclass extends VendorBuild {
    @Hook
    @Override
    void kept(int argument) {}

    @Hook
    void changed(int argument) {}
  }

  @Test
  void theHadoopThatWeCompileAgainstPasses() {
    assertEquals(emptyList(), HsmrplRequirements.missing());
  }

  @Test
  void aBuildThatDiffersIsToldWhatItLacks() {
    HadoopShape shape =
        new HadoopShape()
            .hooksOf(Subclass.class)
            .method(VendorBuild.class, void.class, "hidden")
            .method(Subclass.class, int.class, "kept", int.class)
            .field(VendorBuild.class, int.class, "count");

    assertEquals(
        asList(
            "void VendorBuild.changed(int)",
            "void VendorBuild.hidden()",
            "int Subclass.kept(int)",
            "int VendorBuild.count"),
        shape.missing());
  }
}
