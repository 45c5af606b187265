package hsmrpl.suites;

import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Leaves out the runs of a parameterized test that are about CapacityScheduler. JUnit 5, which
 * Hadoop 3.5 uses, makes them only during the run, too late for a filter.
 */
public final class FairOnly implements ExecutionCondition {
  static boolean isAboutCapacity(String displayName) {
    return displayName.contains("CAPACITY");
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return isAboutCapacity(context.getDisplayName())
        ? ConditionEvaluationResult.disabled("about CapacityScheduler")
        : ConditionEvaluationResult.enabled("about FairScheduler");
  }
}
