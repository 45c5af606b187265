package hsmrpl.operating;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Headless Chromium, through the {@code chromedriver} on the PATH. It speaks WebDriver itself, as
 * Selenium needs a newer Java and Guava than Hadoop has.
 */
final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String READY = "started successfully on port ";

  private final Process driver = new ProcessBuilder("chromedriver", "--port=0").start();
  private String address;

  Browser() throws IOException {
    try {
      address = "http://127.0.0.1:" + port() + "/session";
      Object options = singletonMap("goog:chromeOptions", singletonMap("args", flags()));
      Object wanted = singletonMap("capabilities", singletonMap("alwaysMatch", options));
      address += "/" + call("POST", "", wanted).get("sessionId").asText();
    } catch (IOException | RuntimeException | AssertionError e) {
      driver.destroy();
      throw e;
    }
  }

  void open(String url) throws IOException {
    call("POST", "/url", singletonMap("url", url));
  }

  void resize(int width, int height) throws IOException {
    ObjectNode command = JSON.createObjectNode().put("cmd", "Emulation.setDeviceMetricsOverride");
    ObjectNode screen = command.putObject("params").put("width", width).put("height", height);
    screen.put("deviceScaleFactor", 1).put("mobile", false);
    call("POST", "/goog/cdp/execute", command);
  }

  /** The visible text of each element that a CSS selector matches. */
  List<String> texts(String selector) throws IOException {
    List<String> texts = new ArrayList<>();
    for (JsonNode element : call("POST", "/elements", bySelector(selector))) {
      texts.add(call("GET", path(element) + "/text", null).asText());
    }
    return texts;
  }

  void click(String selector) throws IOException {
    call("POST", find(selector) + "/click", emptyMap());
  }

  void type(String selector, String text) throws IOException {
    call("POST", find(selector) + "/value", singletonMap("text", text));
  }

  JsonNode evaluate(String expression) throws IOException {
    ObjectNode script = JSON.createObjectNode().put("script", "return " + expression);
    return call("POST", "/execute/sync", script.putPOJO("args", emptyList()));
  }

  byte[] screenshot() throws IOException {
    return call("GET", "/screenshot", null).binaryValue();
  }

  @Override
  public void close() throws IOException {
    try {
      call("DELETE", "", null);
    } finally {
      driver.destroy();
    }
  }

  private String port() throws IOException {
    return new BufferedReader(new InputStreamReader(driver.getInputStream(), UTF_8))
        .lines()
        .filter(line -> line.contains(READY))
        .findFirst()
        .orElseThrow(() -> new IOException("chromedriver did not start"))
        .replaceAll(".*" + READY + "(\\d+).*", "$1");
  }

  /** The browser is to reach nothing but the loopback. */
  private static List<String> flags() {
    List<String> flags =
        new ArrayList<>(
            Arrays.asList(
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  private String find(String selector) throws IOException {
    return path(call("POST", "/element", bySelector(selector)));
  }

  private static JsonNode bySelector(String selector) {
    return JSON.createObjectNode().put("using", "css selector").put("value", selector);
  }

  private static String path(JsonNode element) {
    return "/element/" + element.elements().next().asText();
  }

  private JsonNode call(String method, String path, Object body) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) new URL(address + path).openConnection(Proxy.NO_PROXY);
    http.setRequestMethod(method);
    if (body != null) {
      http.setDoOutput(true);
      JSON.writeValue(http.getOutputStream(), body);
    }
    InputStream answer =
        http.getResponseCode() == 200 ? http.getInputStream() : http.getErrorStream();
    JsonNode value = JSON.readTree(answer).get("value");
    assertEquals(200, http.getResponseCode(), () -> path + ": " + value.path("message"));
    return value;
  }
}
