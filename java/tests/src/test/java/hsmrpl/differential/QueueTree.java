package hsmrpl.differential;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;

/**
 * A random tree of queues. It avoids the two inputs on which FairScheduler's DRF order divides 0 by
 * 0 and is no order at all: a weight of zero, and a minimum that leaves a resource out.
 */
final class QueueTree {
  private static final int DEEPEST = 3;

  private final Dice dice;
  private final boolean gpus;
  private final boolean limitsRunningApps;
  private final String name;
  private final String policy;
  private final List<QueueTree> children = new ArrayList<>();

  QueueTree(Dice dice, boolean gpus, boolean limitsRunningApps) {
    this(dice, gpus, limitsRunningApps, "root", "drf", 0);
  }

  private QueueTree(
      Dice dice,
      boolean gpus,
      boolean limitsRunningApps,
      String name,
      String parentPolicy,
      int depth) {
    this.dice = dice;
    this.gpus = gpus;
    this.limitsRunningApps = limitsRunningApps;
    this.name = name;
    boolean leaf = depth == DEEPEST || (depth > 0 && !dice.oneIn(3));
    // Hadoop allows no DRF below a fair parent.
    String sharing = parentPolicy.equals("drf") ? dice.among("drf", "fair") : "fair";
    policy = leaf && dice.oneIn(5) ? "fifo" : sharing;
    for (int child = leaf ? 0 : dice.between(1, 4); child > 0; child--) {
      children.add(new QueueTree(dice, gpus, limitsRunningApps, "q" + child, policy, depth + 1));
    }
  }

  List<String> leaves() {
    if (children.isEmpty()) {
      return singletonList(name);
    }
    return children.stream()
        .flatMap(child -> child.leaves().stream())
        .map(leaf -> name + "." + leaf)
        .collect(toList());
  }

  /** The same tree each time, with new weights and limits. */
  String allocations() {
    String users =
        limitsRunningApps && dice.oneIn(3) ? element("userMaxAppsDefault", dice.between(2, 5)) : "";
    return queue("") + users;
  }

  private String queue(String limits) {
    StringBuilder xml = new StringBuilder("\n<queue name='" + name + "'>");
    xml.append(element("schedulingPolicy", policy)).append(limits);
    for (QueueTree child : children) {
      xml.append(child.queue(child.limits(policy)));
    }
    return xml.append("</queue>").toString();
  }

  private String limits(String parentPolicy) {
    boolean weightless = parentPolicy.equals("fair") && dice.oneIn(10);
    String xml = element("weight", weightless ? "0" : dice.among("1", "1", "2", "3", "0.5", "0.7"));
    if (dice.oneIn(3)) {
      xml += element("minResources", resources(1, 10));
    }
    if (dice.oneIn(3)) {
      String maximum = dice.oneIn(2) ? dice.between(15, 70) + "%" : resources(4, 24);
      xml += element("maxResources", maximum);
    }
    if (limitsRunningApps && dice.oneIn(4)) {
      xml += element("maxRunningApps", dice.between(1, 4));
    }
    if (children.isEmpty() && dice.oneIn(2)) {
      xml += element("maxAMShare", dice.among("-1", "0.1", "0.3", "0.8"));
    }
    return xml;
  }

  private String resources(int least, int most) {
    return "memory-mb="
        + 1024 * dice.between(least, most)
        + ", vcores="
        + dice.between(least, most)
        + (gpus ? ", " + History.GPU + "=" + dice.between(least, most) : "");
  }

  private static String element(String tag, Object value) {
    return "<" + tag + ">" + value + "</" + tag + ">";
  }
}
