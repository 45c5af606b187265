package hsmrpl.operating;

import static hsmrpl.operating.WebPageTest.ODD_NAME;
import static hsmrpl.testkit.Ask.containers;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hsmrpl.testkit.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The page in a real browser. It leaves target/page.png, of which docs/page.png is a copy. */
class BrowserIT {
  private static final String ODD_QUEUE = "root.<b>&\"q";
  private static final String OVERFLOW = "document.documentElement.scrollWidth - innerWidth";
  private static Browser browser;

  @BeforeAll
  static void start() throws IOException {
    browser = new Browser();
  }

  @AfterAll
  static void stop() throws IOException {
    browser.close();
  }

  @Test
  void aBusyClusterFillsThePageAtEveryWidth() throws IOException {
    try (Site site = new Site(BusyDay.setup())) {
      new BusyDay(site.cluster).run(6);
      browser.open(site.url("/hsmrpl?user.name=operator"));
      browser.resize(390, 800);
      assertEquals(0, browser.evaluate(OVERFLOW).asInt());
      browser.resize(1280, 600);
      assertEquals(0, browser.evaluate(OVERFLOW).asInt());
      browser.resize(1280, browser.evaluate("document.body.scrollHeight").asInt());
      Files.write(Paths.get("target/page.png"), browser.screenshot());

      assertEquals(asList("root.analytics", "root.etl"), browser.texts(".queue h3 a"));
      assertEquals(BusyDay.SLOWEST + ":8041", browser.texts(".speeds th").get(0));
      String drawnBars = "[...document.querySelectorAll('.chart i')].filter(i => i.offsetHeight)";
      assertTrue(browser.evaluate(drawnBars + ".length").asInt() > 30);
    }
  }

  @Test
  void namesStayTextAndLinksAndSearchWork() throws IOException {
    try (Site site = new Site(Cluster.hsmrpl())) {
      site.cluster.app(ODD_QUEUE).name(ODD_NAME).user("<u>eve").submit().ask(containers(1));
      for (int app = 0; app < 30; app++) {
        site.cluster.app("root.many").submit();
      }
      site.cluster.tick();
      browser.resize(1280, 800);
      browser.open(site.url("/hsmrpl"));
      assertEquals(ODD_NAME, browser.texts("td.app a").get(0));
      assertEquals(0, browser.texts("img, b, u, script").size());
      assertEquals(1 + 25, browser.texts("td.app").size());

      browser.click("a.more");
      assertEquals(30, browser.texts("td.app").size());
      browser.click("h1 a");
      browser.click(".queue h3 a");
      assertEquals(singletonList(ODD_QUEUE), browser.texts(".queue h3 a"));
      browser.click("h1 a");
      browser.type("input[name=search]", ODD_NAME);
      browser.click("button");
      site.cluster.await("the form is sent", () -> asked("search="));
      assertEquals(singletonList(ODD_NAME), browser.texts("td.app a"));
      assertEquals(ODD_NAME, browser.evaluate("document.forms[0].search.value").asText());

      browser.click("td.app a");
      assertTrue(browser.texts("body").get(0).contains("the cluster has 0 live nodes"));
    }
  }

  private static boolean asked(String parameter) {
    try {
      return browser.evaluate("location.search").asText().contains(parameter);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
