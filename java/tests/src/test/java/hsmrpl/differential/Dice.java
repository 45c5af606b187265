package hsmrpl.differential;

import static java.util.Arrays.asList;

import hsmrpl.testkit.Ask;
import hsmrpl.testkit.Node;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.apache.hadoop.yarn.api.records.Resource;

/** Seeded choices. */
public final class Dice {
  private final Random random;

  public Dice(long seed) {
    // Neighbouring seeds would start java.util.Random on nearly the same number.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  /** Both ends are included. */
  public int between(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }

  public boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  public <T> T among(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public String among(String... choices) {
    return among(asList(choices));
  }

  /** A request near some of these nodes, or near none. Its priority and id decide its size. */
  public Ask ask(List<Node> nodes, int most, List<Resource> sizes) {
    int priority = between(1, 3);
    int id = oneIn(4) ? 1 : 0;
    int count = oneIn(8) ? 0 : between(1, most);
    Ask ask =
        Ask.containers(count)
            .priority(priority)
            .id(id)
            .sized(sizes.get((priority + 3 * id) % sizes.size()));
    int places = oneIn(3) ? 0 : between(1, 4);
    for (int place = 0; place < places; place++) {
      Node node = among(nodes);
      int tasks = between(0, count);
      ask.onRack(node.rack(), between(tasks, count));
      if (!oneIn(6)) {
        ask.onHost(node.host(), tasks);
      }
    }
    if (places > 0 && oneIn(5)) {
      return oneIn(2) ? ask.onlyOnItsHosts() : ask.onlyOnItsRacks();
    }
    return ask;
  }
}
