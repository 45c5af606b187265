package hsmrpl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A library loads once per class loader, so each call here has a loader of its own. */
class NativeLibraryTest {
  @TempDir private File folder;

  @Test
  void unpackingLeavesNothingBehind() throws Exception {
    call("loadThrough", folder.getPath());

    assertEquals(0, folder.list().length);
  }

  @Test
  void aFolderThatIsMissingIsNamed() {
    String missing = new File(folder, "missing").getPath();

    assertTrue(
        failureOf("loadThrough", missing)
            .startsWith("cannot unpack the native library into " + missing));
  }

  @Test
  void aFileThatIsMissingIsNamed() throws Exception {
    File file = Files.createDirectory(folder.toPath().resolve("lib")).resolve("none.so").toFile();

    assertTrue(failureOf("loadFile", file.getPath()).contains(file.getPath()));
  }

  private static String failureOf(String method, String path) {
    Throwable cause =
        assertThrows(InvocationTargetException.class, () -> call(method, path)).getCause();
    assertEquals(NativeLibrary.LoadException.class.getName(), cause.getClass().getName());
    return cause.getMessage();
  }

  private static void call(String method, String path) throws Exception {
    URL classes = NativeLibrary.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      loader
          .loadClass(NativeLibrary.class.getName())
          .getMethod(method, String.class)
          .invoke(null, path);
    }
  }
}
