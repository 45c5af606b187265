package hsmrpl;

/** Settings for the whole cluster. */
public final class ClusterConfig {
  /** The most types of resource that an amount can list. */
  public static final int MAX_RESOURCE_TYPES = 8;

  /** How many types of resource are in use. */
  public int resourceTypes = 2;

  /** How often each node is offered. */
  public int heartbeatMs = 1000;

  /** The share of the cluster, or of a rack, that one job may reserve. */
  public float reservableNodes = 0.05f;

  /** Whether fair order weighs a job by the logarithm of its demand. */
  public boolean sizeBasedWeight;
}
