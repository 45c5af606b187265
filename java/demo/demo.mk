# Real jobs on an embedded cluster, under stock FairScheduler and ours. OPTIONS=--help lists the choices.
.PHONY: demo test-demo test-cluster
demo: native
	$(MVN) -pl demo -am package -DskipTests
	@"$(JAVA)" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -jar java/demo/target/hsmrpl-demo.jar $(OPTIONS)

# The demo must show its gains, and the command must replay all 13 of its jobs from what it leaves:
# the history files of both schedulers, and the recording of ours. The recording stops while the
# last masters are still exiting, and those jobs must be reported as unfinished.
.PHONY: check-demo check-demo-traces
DEMO_TRACES := $(abspath target/demo-traces)
check-demo:
	@rm -rf $(DEMO_TRACES)
	@$(MAKE) --no-print-directory demo check-demo-traces \
		OPTIONS='--check --history $(DEMO_TRACES) -D yarn.scheduler.hsmrpl.record.dir=$(DEMO_TRACES)/recording'

check-demo-traces: command
	@for trace in stock hsmrpl recording; do \
		report=$$(dist/bin/hsmrpl simulate $(DEMO_TRACES)/$$trace --json) || exit; \
		jobs=$$(echo "$$report" | grep -oP '^  "jobs": \K\d+'); \
		cut=$$(test $$trace = recording && echo "$$report" | grep -oP -m1 '\d+(?= jobs? unfinished)'); \
		echo "$$trace: $$jobs jobs replayed, $${cut:=0} unfinished"; \
		test $$((jobs + cut)) = 13 -a $$jobs -ge 9 || exit; done

test-demo: native
	$(MVN) -pl demo -am test '-Dtest=hsmrpl.demo.**.*Test' -Dsurefire.failIfNoSpecifiedTests=false

# Real clients, installation and failover on embedded clusters. TEST=Class picks one.
test-cluster: native
	$(MVN) -Pcluster -pl demo/spark spotless:check package
	$(MVN) -Pcluster -pl demo -am verify -DskipTests $(if $(TEST),'-Dit.test=$(TEST)')
