package hsmrpl.yarn;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;

/** Things with small numbers, which are reused. The kernel knows them by these numbers. */
final class Numbered<T> {
  private final List<T> items = new ArrayList<>(2);
  private final BitSet taken = new BitSet();

  /** Adds what {@code make} makes of the lowest free number. */
  T add(IntFunction<T> make) {
    int number = taken.nextClearBit(0);
    T item = make.apply(number);
    taken.set(number);
    if (number == items.size()) {
      items.add(item);
    } else {
      items.set(number, item);
    }
    return item;
  }

  /** Null if the number is free. */
  T get(int number) {
    return number < items.size() ? items.get(number) : null;
  }

  void remove(int number) {
    items.set(number, null);
    taken.clear(number);
  }

  /** One more than the highest number that was ever given. */
  int bound() {
    return items.size();
  }

  /** A copy, in the order of their numbers. */
  List<T> all() {
    List<T> all = new ArrayList<>();
    taken.stream().forEach(number -> all.add(items.get(number)));
    return all;
  }
}
