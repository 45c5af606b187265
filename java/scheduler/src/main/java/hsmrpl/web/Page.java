package hsmrpl.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.apache.commons.io.IOUtils;

/** A {@link Report} as one page, with no script and nothing more to fetch. */
final class Page {
  private static final String STYLE = styleSheet();
  private static final DateTimeFormatter CLOCK =
      DateTimeFormatter.ofPattern("d MMM HH:mm:ss", Locale.US).withZone(ZoneOffset.UTC);

  private Page() {}

  static String render(Report report, Query query) {
    Html html = new Html().open("html", "lang", "en").open("head");
    html.single("meta", "charset", "utf-8");
    html.single("meta", "name", "viewport", "content", "width=device-width, initial-scale=1");
    html.add("title", "hsmrpl scheduler").style(STYLE).close().open("body");
    header(html, report, query);
    html.open("main");
    ClusterPanels cluster = report.cluster == null ? null : new ClusterPanels(html, report.cluster);
    if (!report.kernelInCharge) {
      String why = cluster == null ? "" : ", because " + report.cluster.standInReason;
      html.add(
          "p.notice.warning",
          "FairScheduler's own code is scheduling" + why + ". It gives no ranks or reasons.");
    }
    if (cluster != null) {
      cluster.summary();
    }
    if (report.kernelInCharge) {
      new QueueTables(html, query).write(report.queues);
    }
    if (cluster != null) {
      cluster.details();
    }
    return html.finish();
  }

  static String time(long ms) {
    return CLOCK.format(Instant.ofEpochMilli(ms));
  }

  static String number(long number) {
    return String.format(Locale.US, "%,d", number);
  }

  private static void header(Html html, Report report, Query query) {
    html.open("header").open("h1").add("a", "hsmrpl", "href", PageServlet.PATH).close();
    html.add(
        "span.stamp",
        time(report.time) + " UTC" + (report.viewer == null ? "" : " · " + report.viewer));
    html.open("nav");
    html.add("a", "Applications", "href", "/cluster/apps");
    html.add("a", "Queue shares", "href", "/cluster/scheduler");
    html.add("a", "JSON", "href", query.link(PageServlet.PATH + PageServlet.JSON));
    html.close().close();
  }

  private static String styleSheet() {
    try {
      return IOUtils.toString(Page.class.getResource("page.css"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
