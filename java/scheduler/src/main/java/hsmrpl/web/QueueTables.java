package hsmrpl.web;

import static hsmrpl.monitor.Words.count;
import static hsmrpl.monitor.Words.duration;

import hsmrpl.Standing.Obstacle;
import hsmrpl.monitor.Reasons;
import hsmrpl.web.Report.App;
import hsmrpl.web.Report.Detail;
import hsmrpl.web.Report.Estimate;
import hsmrpl.web.Report.Queue;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** The page's tables of apps, one to a queue. */
final class QueueTables {
  /** Clients choose names, and Hive's hold whole queries. */
  private static final int NAME_CHARS = 100;

  private static final int MORE_APPS = 500;
  private static final String[] FIGURES = {
    "Running", "Pending", "Age", "Task time", "Work left", "Waited"
  };

  private final Html html;
  private final Query query;

  QueueTables(Html html, Query query) {
    this.html = html;
    this.query = query;
  }

  void write(List<Queue> queues) {
    html.open("div.heading").add("h2", "Apps in rank order");
    html.open("form", "action", PageServlet.PATH, "role", "search");
    field("queue", query.queue, "Queue");
    field("search", query.search, "App id, name or user");
    html.add("button", "Find").close().close();
    if (queues.isEmpty()) {
      boolean isFiltered = !query.queue.isEmpty() || !query.search.isEmpty();
      html.add("p.card.empty", isFiltered ? "No app matches." : "No app is running or waiting.");
    }
    queues.forEach(this::queue);
  }

  private void field(String name, String value, String label) {
    html.single("input", "name", name, "value", value, "placeholder", label, "aria-label", label);
  }

  private void queue(Queue queue) {
    html.open("section.card.queue").open("h3");
    html.add("a", queue.name, "href", new Query(queue.name, "", null).link(PageServlet.PATH));
    html.add("span.tag", queue.policy);
    html.add("small", count(queue.activeApps, "app") + ", " + queue.waitingApps + " waiting");
    html.close();
    if (!queue.apps.isEmpty()) {
      html.open("div.scroll").open("table.apps").open("thead").open("tr");
      html.add("th.rank", "Rank").add("th.app", "App");
      for (String figure : FIGURES) {
        html.add("th.number", figure);
      }
      html.add("th.why", "Why it waits").close().close().open("tbody");
      queue.apps.forEach(this::row);
      html.close().close().close();
    }
    if (queue.omittedApps > 0) {
      Query more = new Query(queue.name, query.search, queue.apps.size() + MORE_APPS);
      html.add("a.more", queue.omittedApps + " more", "href", more.link(PageServlet.PATH));
    }
    html.close();
  }

  private void row(App app) {
    html.open("tr").add("td.rank", app.rank == null ? "" : app.rank).open("td.app");
    String name = StringUtils.defaultIfBlank(app.name, app.id);
    html.add("a", StringUtils.abbreviate(name, NAME_CHARS), "href", "/cluster/app/" + app.id);
    if (app.detail != null && app.detail.priority != 0) {
      html.add("span.tag", "priority " + app.detail.priority);
    }
    html.add("small", app.user + " · " + app.id).close();
    if (app.detail == null) {
      html.add("td.quiet", "You may not view this app.", "colspan", FIGURES.length + 1);
    } else {
      detail(app.detail);
    }
    html.close();
  }

  private void detail(Detail app) {
    Estimate estimate = app.estimate;
    html.add("td.number", Page.number(app.runningContainers));
    html.add("td.number", app.lacksMaster ? "master" : Page.number(app.pendingContainers));
    html.add("td.number", estimate == null ? "" : duration(estimate.ageMs));
    html.add("td.number", estimate == null ? "" : duration(estimate.taskMs));
    html.add("td.number", estimate == null ? "" : Reasons.work(estimate.policy, estimate.work));
    html.add("td.number", app.waitedMs == 0 ? "" : duration(app.waitedMs));
    if (app.cause == null) {
      html.add("td.why.quiet", "It has no pending request.");
    } else {
      html.add("td.why." + kind(app.obstacle), StringUtils.capitalize(app.cause) + ".");
    }
  }

  /** Whether the app waits for its turn, for a better place, or for a limit to change. */
  private static String kind(Obstacle obstacle) {
    switch (obstacle) {
      case BEHIND:
      case NO_ROOM:
        return "turn";
      case AWAITING_LOCAL_SLOT:
      case AWAITING_FAST_NODE:
      case EARLY_REDUCES:
        return "choice";
      default:
        return "limit";
    }
  }
}
