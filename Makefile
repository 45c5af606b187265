MVN := mvn -q -B -f java/pom.xml

.DEFAULT_GOAL := dist
# Maven runs share their build folders, and benchmarks must run alone.
.NOTPARALLEL:
.PHONY: dist command test test-rust lint format bench bench-kernel bench-command clean

# What users take away, built for this machine.
dist: jar command lib

command:
	cargo build -q --release -p hsmrpl-cli
	@mkdir -p dist/bin && cp target/release/hsmrpl dist/bin/

test: test-rust test-c test-yarn

test-rust:
	cargo test -q --workspace --all-features

# Whether the kernel's scenarios notice small faults. It needs cargo-mutants, and OPTIONS go to that.
.PHONY: mutants
mutants:
	@mkdir -p target && cargo mutants -p hsmrpl --output target $(OPTIONS)

# Java that no Maven module holds.
LOOSE_JAVA := $(wildcard examples/java/*.java tests/embedding/*.java benches/*/*.java)
JAVA_FORMATTER := target/google-java-format-1.28.0-all-deps.jar
$(JAVA_FORMATTER):
	$(MVN) -N dependency:copy -Dartifact=com.google.googlejavaformat:google-java-format:1.28.0:jar:all-deps \
		-DoutputDirectory=$(abspath $(@D))

lint: lint-planner-bench $(JAVA_FORMATTER)
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy -q --workspace --all-targets --all-features -- -D warnings
	cargo clippy -q -p hsmrpl-capi --no-default-features --profile firmware -- -D warnings
	cargo clippy -q --manifest-path fuzz/Cargo.toml -- -D warnings
	RUSTDOCFLAGS=-Dwarnings cargo doc -q --workspace --no-deps
	$(MVN) spotless:check
	"$(JAVA)" -jar $(JAVA_FORMATTER) --dry-run --set-exit-if-changed $(LOOSE_JAVA)

format: $(JAVA_FORMATTER)
	cargo fmt --all
	cargo fmt --manifest-path fuzz/Cargo.toml
	$(MVN) -Pcluster spotless:apply
	"$(JAVA)" -jar $(JAVA_FORMATTER) --replace $(LOOSE_JAVA)

# Every figure in the docs. Each part is a target of its own.
bench: bench-cost bench-threads bench-sls bench-kernel bench-command bench-planner bench-jobs bench-page

# The kernel alone, through each of its interfaces. ROWS='5000x2000x20 ...' picks other sizes.
KERNEL_BENCH := target/bench-kernel
bench-kernel: lib jar
	@mkdir -p $(KERNEL_BENCH)
	@$(CC) $(C99) -Itests/c -O2 benches/kernel/replay.c $(LIB_DIR)/libhsmrpl.a -o $(KERNEL_BENCH)/replay
	@$(JAVAC) -cp dist/hsmrpl-yarn.jar -d $(KERNEL_BENCH) benches/kernel/Replay.java
	@cargo run -q --release -p hsmrpl-bench-kernel -- $(ROWS) --script $(KERNEL_BENCH)/script \
		--c $(KERNEL_BENCH)/replay --java "$(JAVA)" --class-path dist/hsmrpl-yarn.jar:$(KERNEL_BENCH)

# The command's readers, simulator and planner. PARTS picks among those three words.
bench-command:
	@cargo bench -q -p hsmrpl-cli --bench command -- $(PARTS)

clean:
	rm -rf dist target fuzz/target java/target java/*/target java/demo/spark/target

.PHONY: native jar test-yarn hadoop-suites bench-cost

# The native half of the Java binding, where Maven looks for it.
PLATFORM := $(shell uname -sm | tr 'A-Z ' 'a-z-' | sed s/arm64/aarch64/)
JNI_LIBRARY := libhsmrpl_jni.$(if $(filter darwin-%,$(PLATFORM)),dylib,so)
native:
	cargo build -q --release -p hsmrpl-jni
	@mkdir -p target/native/$(PLATFORM) && cp -p target/release/$(JNI_LIBRARY) target/native/$(PLATFORM)/

# The one jar that a ResourceManager needs.
jar: native
	$(MVN) -pl scheduler package -DskipTests
	@mkdir -p dist && cp java/scheduler/target/hsmrpl-yarn.jar dist/

# The scheduler in a real ResourceManager. TEST=Class#method picks one; OPTIONS go to Maven.
test-yarn: native
	$(MVN) -pl tests,bench -am test $(if $(TEST),'-Dtest=$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false) $(OPTIONS)

# Hadoop's own tests against the scheduler. They mostly sleep, so several run at once.
JVMS ?= 4
hadoop-suites: native
	$(MVN) -pl scheduler,suites package -DskipTests
	@$(MAKE) --no-print-directory -k -j$(JVMS) -f java/suites/suites.mk

# The page in Chromium and the packaged jar's preflight; then both on the other versions of Hadoop.
.PHONY: test-operating bench-page
PACKAGED_TESTS = $(MVN) -pl tests -am package -Dsurefire.failIfNoSpecifiedTests=false
OTHER_HADOOPS ?= 3.3.6 3.5.0
test-operating: native
	for version in $(OTHER_HADOOPS); do \
	  $(PACKAGED_TESTS) -Dhadoop.version=$$version '-Dtest=WebPageTest,PreflightIT#aGood*' || exit; done
	$(PACKAGED_TESTS) -Dtest=BrowserIT,PreflightIT,KerberosPageIT

# The page with 10,000 apps, beside Hadoop's own.
bench-page: native
	@$(PACKAGED_TESTS) -Dtest=PageBenchmark

# The same jar on the other versions of Hadoop, and on a Java 8 runtime.
.PHONY: test-versions
JAVA_8 := $(CURDIR)/target/java8/bin/java
$(JAVA_8):
	micromamba create -q -y -p $(CURDIR)/target/java8 -c conda-forge openjdk=8

test-versions: $(JAVA_8)
	$(MAKE) hadoop-suites HADOOPS='3.3.6 3.5.0'
	$(MAKE) hadoop-suites HADOOPS=3.3.6 POLICIES=hsmrpl SUITE_JAVA=$(JAVA_8)
	$(MAKE) test-yarn OPTIONS='-Dhadoop.version=3.3.6 -Djvm=$(JAVA_8) -Dhsmrpl.seed=101'
	$(MAKE) test-yarn OPTIONS='-Dhadoop.version=3.5.0 -Dhsmrpl.seed=201'

# CPU time per container, ours against Hadoop's schedulers. OPTIONS=--help lists the choices.
bench-cost: bench-classes
	@"$(JAVA)" $(call class-path,bench) hsmrpl.bench.cost.CostBenchmark $(OPTIONS)

# The same load on the ResourceManager's own threads, with masters calling over loopback RPC.
.PHONY: bench-threads
bench-threads: bench-classes
	@"$(JAVA)" $(call class-path,bench) hsmrpl.bench.threads.ThreadsBenchmark $(OPTIONS)

# Hadoop's Scheduler Load Simulator: its timings of FairScheduler and ours, or a short run of ours.
.PHONY: bench-sls test-sls sls-jar
SLS = "$(JAVA)" $(call class-path,sls) hsmrpl.sls.SlsBenchmark
bench-sls: sls-classes
	@$(SLS) java/sls/traces/busy.json $(OPTIONS)

test-sls: sls-classes
	@$(SLS) java/sls/traces/short.json --check $(OPTIONS)

sls-jar: jar sls-classes
	@cp java/sls/target/hsmrpl-sls.jar dist/

# MODULE-classes builds a module and lists its jars; $(call class-path,MODULE) names them to Java.
class-path = -cp "java/$(1)/target/classes:$$(cat java/$(1)/target/class.path)"
%-classes: native
	@$(MVN) -pl $* -am package -DskipTests dependency:build-classpath -Dmdep.outputFile=target/class.path >&2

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

# Real jobs on an embedded cluster, under stock FairScheduler and ours. OPTIONS=--help lists the choices.
.PHONY: demo test-demo test-cluster
JAVA := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java
JAVAC := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/)javac --release 8 -Xlint:all,-options -Werror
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

test: test-demo
test-demo: native
	$(MVN) -pl demo -am test '-Dtest=hsmrpl.demo.**.*Test' -Dsurefire.failIfNoSpecifiedTests=false

# Real clients, installation and failover on embedded clusters. TEST=Class picks one.
test-cluster: native
	$(MVN) -Pcluster -pl demo/spark spotless:check package
	$(MVN) -Pcluster -pl demo -am verify -DskipTests $(if $(TEST),'-Dit.test=$(TEST)')

include capi/c.mk

# Job times in a real ResourceManager, in virtual time. Stock schedulers' outcomes are kept in
# REPLAYS for the next run, and so are those of the columns in KEEP. SCENARIOS narrows the run.
.PHONY: bench-jobs test-replay replay-tools
SWIM_DATA ?= ../shared/data/swim
REPLAYS ?= target/replays
SEEDS ?= 101,102,103
REPLAY_JVMS ?= 2
JOB_BENCH := target/release/hsmrpl bench
REPLAYED = $(REPLAYS) $(SCENARIOS) --seeds $(SEEDS) $(if $(wildcard $(SWIM_DATA)),--swim $(SWIM_DATA))
# $(call replay,ARGUMENTS OF PREPARE,RUNS PER JVM,JVM OPTIONS)
replay = mkdir -p $(REPLAYS) && $(JOB_BENCH) prepare $(1) >$(REPLAYS)/missing && \
	xargs -P $(REPLAY_JVMS) -n $(2) "$(JAVA)" -XX:+UseSerialGC -Xms1g $(3) \
	$(call class-path,bench) hsmrpl.bench.replay.Replay <$(REPLAYS)/missing

replay-tools: bench-classes
	@cargo build -q --release -p hsmrpl-cli

bench-jobs: replay-tools
	@$(call replay,$(REPLAYED) $(if $(KEEP),--keep $(KEEP)),40)
	@$(JOB_BENCH) report $(REPLAYED) $(if $(SCENARIOS),,--chart $(REPLAYS)/job-times.svg)
	@$(JOB_BENCH) agree $(REPLAYED)

# The page of `hsmrpl compare` in a real browser. It needs chromium and pdftotext.
.PHONY: test-page
test-page:
	cargo test -q --workspace --all-features --test compare -- --ignored

# The simulator must tell what the real ResourceManager does, from a workload and from a recording.
AGREED = $(REPLAYS) equal-nodes slow-start spark --seeds 7 --columns fair-delay,hsmrpl
RECORDED = $(REPLAYS) managed --seeds 7 --columns hsmrpl
test-replay: replay-tools
	@$(call replay,$(AGREED),3)
	@$(JOB_BENCH) agree $(AGREED) --check
	@rm -rf $(REPLAYS)/recording
	@$(call replay,$(RECORDED),1,-Dyarn.scheduler.hsmrpl.record.dir=$(REPLAYS)/recording)
	@target/release/hsmrpl compare $(REPLAYS)/recording --queues cli/tests/data/drf.xml >$(REPLAYS)/recorded.txt
	@grep 'over 400 jobs.*a close match' $(REPLAYS)/recorded.txt || { cat $(REPLAYS)/recorded.txt; exit 1; }

include capi/release.mk
include tests/embedding/checks.mk
include tests/embedding/size.mk
include fuzz/fuzz.mk
