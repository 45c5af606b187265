package hsmrpl;

/** The kernel refused a call, or found one of its own invariants broken. */
public final class KernelException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Native code calls this. */
  public KernelException(String message) {
    super(message);
  }
}
