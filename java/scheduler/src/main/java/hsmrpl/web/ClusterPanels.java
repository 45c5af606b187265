package hsmrpl.web;

import static hsmrpl.web.Page.number;

import hsmrpl.monitor.LocalityHistory.Period;
import hsmrpl.monitor.Metric;
import hsmrpl.monitor.Words;
import hsmrpl.web.ClusterReport.NodeSpeed;
import java.util.List;
import java.util.Locale;

/** The parts of the page that show a {@link ClusterReport}. */
final class ClusterPanels {
  private static final int SLOWEST_SHOWN = 5;
  private static final int FASTEST_SHOWN = 2;
  private static final float SLOW = 0.8f;
  private static final long MB = 1 << 20;

  private final Html html;
  private final ClusterReport cluster;

  ClusterPanels(Html html, ClusterReport cluster) {
    this.html = html;
    this.cluster = cluster;
  }

  /** What goes above the apps. */
  void summary() {
    cluster.refusedSettings.forEach(why -> html.add("p.notice.error", "Refused: " + why + "."));
    cluster.unknownSettings.forEach(why -> html.add("p.notice.warning", why + "."));
    tiles();
    html.open("div.columns");
    locality();
    speeds();
    html.close();
  }

  /** What goes below them. */
  void details() {
    html.add("h2", "Settings in force").open("section.card").open("table.settings");
    cluster.settings.forEach(
        (key, value) -> html.open("tr").add("th", key).add("td", value).close());
    html.close().add("small", "An exponent that is not listed has its policy's default.").close();
  }

  private void tiles() {
    long local = metric(Metric.NodeLocalGrants);
    long placed = local + metric(Metric.RackLocalGrants) + metric(Metric.RemoteGrants);
    html.open("dl.tiles");
    tile(
        "Apps waiting",
        number(metric(Metric.WaitingApps)),
        "longest for " + Words.duration(metric(Metric.LongestWaitMs)));
    tile("Node-local", percent(local, placed), "of " + number(placed) + " with a preferred place");
    tile(
        "Containers granted",
        number(placed + metric(Metric.UnplacedGrants)),
        number(metric(Metric.RefusedGrants)) + " decisions refused");
    tile(
        "Decision time",
        micros(metric(Metric.DecisionNanos50)),
        "99% of heartbeats within " + micros(metric(Metric.DecisionNanos99)));
    tile(
        "Kernel memory",
        String.format(Locale.US, "%.1f MB", (double) metric(Metric.KernelBytes) / MB),
        Words.count(metric(Metric.KernelRebuilds), "rebuild"));
    html.close();
  }

  private void tile(String label, String figure, String note) {
    html.open("div.card").add("dt", label).add("dd", figure).add("dd.note", note).close();
  }

  private void locality() {
    html.open("section.card").open("h3").text("Locality over time").open("small.legend");
    html.add("span.node", "node").add("span.rack", "rack").add("span.remote", "remote");
    html.close().close();
    List<Period> periods = cluster.locality;
    long most = periods.stream().mapToLong(Period::placed).max().orElse(0);
    if (most == 0) {
      html.add("p.empty", "No container has asked for a place yet.").close();
      return;
    }
    String label = "Containers granted on, near and away from their data";
    html.open("div.chart", "role", "img", "aria-label", label);
    periods.forEach(period -> column(period, most));
    html.close().open("div.axis").add("span", Page.time(periods.get(0).from));
    html.add("span", "tallest: " + Words.count(most, "container"));
    html.add("span", Page.time(periods.get(periods.size() - 1).to)).close().close();
  }

  private void column(Period period, long most) {
    String tip =
        String.format(
            Locale.US,
            "%s: %,d node, %,d rack, %,d remote (%s node-local)",
            Page.time(period.from),
            period.node,
            period.rack,
            period.remote,
            percent(period.node, period.placed()));
    html.open("div", "title", tip);
    bar("i.node", "height", (double) period.node / most);
    bar("i.rack", "height", (double) period.rack / most);
    bar("i.remote", "height", (double) period.remote / most);
    html.close();
  }

  private void speeds() {
    List<NodeSpeed> all = cluster.nodeSpeeds;
    html.open("section.card").open("h3").text("Node speeds");
    html.add("small", "learnt for " + all.size() + " of " + cluster.nodes + "; 1 is average");
    html.close();
    if (all.isEmpty()) {
      html.add("p.empty", "Too few tasks have finished to tell.").close();
      return;
    }
    float fastest = all.get(all.size() - 1).speed;
    int skipped = all.size() - SLOWEST_SHOWN - FASTEST_SHOWN;
    html.open("table.speeds");
    if (skipped < 2) {
      all.forEach(node -> speed(node, fastest));
    } else {
      all.subList(0, SLOWEST_SHOWN).forEach(node -> speed(node, fastest));
      html.open("tr").add("td.quiet", skipped + " more are in the JSON", "colspan", 3).close();
      all.subList(SLOWEST_SHOWN + skipped, all.size()).forEach(node -> speed(node, fastest));
    }
    html.close().close();
  }

  private void speed(NodeSpeed node, float fastest) {
    html.open("tr").add("th", node.node).open("td.bar");
    bar(node.speed < SLOW ? "i.remote" : "i.node", "width", node.speed / fastest);
    html.close().add("td.number", String.format(Locale.US, "%.2f", node.speed)).close();
  }

  private void bar(String element, String dimension, double fraction) {
    String style = String.format(Locale.US, "%s:%.2f%%", dimension, 100 * fraction);
    html.add(element, "", "style", style);
  }

  private long metric(Metric metric) {
    return cluster.metrics.get(metric);
  }

  private static String percent(long part, long whole) {
    return whole == 0 ? "–" : String.format(Locale.US, "%.1f%%", 100.0 * part / whole);
  }

  private static String micros(long nanos) {
    return String.format(Locale.US, nanos < 10_000 ? "%,.1f µs" : "%,.0f µs", nanos / 1000.0);
  }
}
