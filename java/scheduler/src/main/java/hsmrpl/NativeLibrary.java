package hsmrpl;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Locale;

/** Loads the native half of the binding, once per class loader. */
public final class NativeLibrary {
  private static final String FILE_NAME = System.mapLibraryName("hsmrpl_jni");
  private static boolean loaded;

  private NativeLibrary() {}

  /** The library could not be loaded. */
  public static final class LoadException extends RuntimeException {
    private static final long serialVersionUID = 1;

    LoadException(String message, Throwable cause) {
      super(message, cause);
    }
  }

  /** Loads the library in the jar by way of {@code java.io.tmpdir}, unless one is loaded. */
  public static void load() {
    loadThrough(System.getProperty("java.io.tmpdir"));
  }

  /**
   * Loads the library in the jar, unless one is loaded. It is copied into a private folder within
   * {@code folder} for the moment that this takes.
   */
  public static synchronized void loadThrough(String folder) {
    if (loaded) {
      return;
    }
    String resource = "native/" + platform() + "/" + FILE_NAME;
    try (InputStream library = NativeLibrary.class.getResourceAsStream(resource)) {
      if (library == null) {
        throw new LoadException("this jar has no native library for " + platform(), null);
      }
      Path copy = Files.createTempDirectory(Paths.get(folder), "hsmrpl").resolve(FILE_NAME);
      try {
        Files.copy(library, copy);
        loadFile(copy.toString());
      } finally {
        Files.deleteIfExists(copy);
        Files.delete(copy.getParent());
      }
    } catch (IOException | InvalidPathException e) {
      throw new LoadException("cannot unpack the native library into " + folder + ": " + e, e);
    }
  }

  /** Loads the library from a file, unless one is loaded. */
  public static synchronized void loadFile(String file) {
    if (loaded) {
      return;
    }
    try {
      System.load(Paths.get(file).toAbsolutePath().toString());
      if (Native.protocol() != Journal.PROTOCOL) {
        throw new LoadException(file + " belongs to another version of hsmrpl", null);
      }
    } catch (UnsatisfiedLinkError | InvalidPathException e) {
      throw new LoadException("cannot load the native library: " + e.getMessage(), e);
    }
    loaded = true;
  }

  /** The system and the processor as {@code uname} names them, such as "linux-x86_64". */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch");
    return system.replace("mac os x", "darwin") + "-" + processor.replace("amd64", "x86_64");
  }
}
