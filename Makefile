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

# The planner beside HiGHS. MAKESPAN_DATA holds the makespan instances and their reference.csv.
.PHONY: bench-planner lint-planner-bench
MAKESPAN_DATA ?= ../shared/data/makespan
VENV := target/venv
$(VENV)/ready: benches/planner/requirements.txt
	python3 -m venv $(VENV) && $(VENV)/bin/pip install -q -r $< && touch $@

bench-planner: $(if $(wildcard $(MAKESPAN_DATA)/reference.csv),$(VENV)/ready)
ifeq ($(wildcard $(MAKESPAN_DATA)/reference.csv),)
	@echo "bench-planner SKIPPED: there are no instances in $(MAKESPAN_DATA); set MAKESPAN_DATA=folder"
else
	cargo build -q --release -p hsmrpl-cli
	@$(VENV)/bin/python benches/planner/compare.py target/release/hsmrpl $(MAKESPAN_DATA)
endif

lint-planner-bench: $(VENV)/ready
	$(VENV)/bin/ruff format --no-cache --check benches && $(VENV)/bin/ruff check --no-cache benches
	$(VENV)/bin/mypy --strict --cache-dir target/mypy benches/planner
