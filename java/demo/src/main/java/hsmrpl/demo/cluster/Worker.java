package hsmrpl.demo.cluster;

/** A named host of the embedded cluster. YARN tells hosts apart by address, so each has its own. */
public final class Worker {
  private static final int RACKS = 2;

  public final String name;
  public final String rack;
  final String address;

  /** The worker with this number, counted from one. Neighbours are on different racks. */
  Worker(int number) {
    name = "worker" + number;
    rack = "/rack" + (1 + (number - 1) % RACKS);
    address = "127.0.7." + number;
  }
}
