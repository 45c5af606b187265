package hsmrpl.demo.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What Linux's /proc says of the processes that have a marker in their environment. */
final class Processes {
  private static final String LISTEN = "0A";

  private final String marker;

  Processes(String marker) {
    this.marker = marker;
  }

  List<Path> alive() {
    List<Path> marked = new ArrayList<>();
    for (File process : new File("/proc").listFiles((proc, name) -> name.matches("\\d+"))) {
      if (read(process.toPath().resolve("environ")).contains(marker)) {
        marked.add(process.toPath());
      }
    }
    return marked;
  }

  /** The addresses of their TCP listeners, in the kernel's hexadecimal, without the ports. */
  List<String> listeningAddresses() throws IOException {
    Set<String> sockets = new HashSet<>();
    for (Path process : alive()) {
      String[] descriptors = process.resolve("fd").toFile().list();
      for (String descriptor : descriptors == null ? new String[0] : descriptors) {
        sockets.add(linkTarget(process.resolve("fd").resolve(descriptor)));
      }
    }
    List<String> addresses = new ArrayList<>();
    for (String line :
        (read(Paths.get("/proc/net/tcp")) + read(Paths.get("/proc/net/tcp6"))).split("\n")) {
      String[] fields = line.trim().split("\\s+");
      if (fields[3].equals(LISTEN) && sockets.contains("socket:[" + fields[9] + "]")) {
        addresses.add(fields[1].split(":")[0]);
      }
    }
    return addresses;
  }

  /**
   * Whether such an address is in 127.0.0.0/8, plain or mapped to IPv6. Words are little-endian.
   */
  static boolean isLoopback(String address) {
    return address.matches("(0{16}FFFF0000)?\\p{XDigit}{6}7F");
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }

  private static String linkTarget(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }
}
