MVN := mvn -q -B -f java/pom.xml

.PHONY: test-yarn hadoop-suites bench-cost

# The scheduler in a real ResourceManager. TEST=Class#method picks one; OPTIONS go to Maven.
test-yarn:
	$(MVN) -pl tests -am test $(if $(TEST),'-Dtest=$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false) $(OPTIONS)

# Hadoop's own tests against the scheduler. They mostly sleep, so several run at once.
JVMS ?= 4
hadoop-suites:
	$(MVN) -pl scheduler,suites package -DskipTests
	@$(MAKE) --no-print-directory -k -j$(JVMS) -f java/suites/suites.mk

# CPU time per container, ours against Hadoop's schedulers. OPTIONS=--help lists the choices.
bench-cost:
	@$(MVN) -pl bench -am package -DskipTests dependency:build-classpath -Dmdep.outputFile=target/class.path >&2
	@java -cp "java/bench/target/classes:$$(cat java/bench/target/class.path)" hsmrpl.bench.cost.CostBenchmark $(OPTIONS)
