package hsmrpl.operating;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import hsmrpl.testkit.Cluster;
import hsmrpl.testkit.Setup;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A cluster whose ResourceManager has its web server up, on a free port of the loopback. */
final class Site implements AutoCloseable {
  final Cluster cluster;

  private final String address = "127.0.0.1:" + NetUtils.getFreeSocketPort();

  Site(Setup setup) {
    setup.set("mockrm.webapp.enabled", true).set(YarnConfiguration.RM_WEBAPP_ADDRESS, address);
    cluster = setup.set(YarnConfiguration.RM_WEBAPP_ADDRESS + ".rm1", address).start();
  }

  String url(String path) {
    return "http://" + address + path;
  }

  HttpURLConnection request(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) new URL(url(path)).openConnection(Proxy.NO_PROXY);
    connection.setInstanceFollowRedirects(false);
    return connection;
  }

  int status(String path) throws IOException {
    return request(path).getResponseCode();
  }

  String text(String path) throws IOException {
    HttpURLConnection connection = request(path);
    connection.setRequestProperty("Accept", path.startsWith("/ws/") ? "application/json" : "*/*");
    assertEquals(200, connection.getResponseCode(), path);
    return IOUtils.toString(connection.getInputStream(), UTF_8);
  }

  JsonNode json(String path) throws IOException {
    return new ObjectMapper().readTree(text(path));
  }

  @Override
  public void close() {
    cluster.close();
  }
}
