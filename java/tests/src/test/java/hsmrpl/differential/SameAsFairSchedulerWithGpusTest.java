package hsmrpl.differential;

/** With a third resource type FairScheduler compares in floats. It picks that once in a JVM. */
class SameAsFairSchedulerWithGpusTest extends SameAsFairSchedulerTest {
  @Override
  boolean withGpus() {
    return true;
  }
}
