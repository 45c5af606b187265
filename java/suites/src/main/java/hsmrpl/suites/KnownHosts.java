package hsmrpl.suites;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Keeps the host names that Hadoop's tests invent away from DNS. The file named by {@code
 * jdk.net.hosts.file} has one line: the loopback address and this machine's names.
 */
final class KnownHosts {
  private static final byte[] LOOPBACK = {127, 0, 0, 1};

  private KnownHosts() {}

  /** Java 9 and later read the file by themselves. Java 8 needs a name service that does. */
  static void enforce() throws IOException, ReflectiveOperationException {
    if (!System.getProperty("java.specification.version").equals("1.8")) {
      return;
    }
    String line = Files.readAllLines(Paths.get(System.getProperty("jdk.net.hosts.file"))).get(0);
    List<String> names = Arrays.asList(line.split(" "));
    InvocationHandler lookUp =
        (service, method, arguments) -> {
          Object wanted = arguments[0];
          if (names.contains(wanted)) {
            return new InetAddress[] {InetAddress.getByAddress((String) wanted, LOOPBACK)};
          }
          if (wanted instanceof byte[] && Arrays.equals((byte[]) wanted, LOOPBACK)) {
            return names.get(1);
          }
          throw new UnknownHostException(String.valueOf(wanted));
        };
    Class<?>[] nameService = {Class.forName("sun.net.spi.nameservice.NameService")};
    Field services = InetAddress.class.getDeclaredField("nameServices");
    services.setAccessible(true);
    services.set(
        null, Collections.singletonList(Proxy.newProxyInstance(null, nameService, lookUp)));
  }
}
