# The fuzz targets, on the stable compiler and without installing cargo-fuzz. Overflow checks and
# debug assertions are on. A finding is saved in fuzz/artifacts; give it to the target to see it again.

.PHONY: fuzz
# Without FUZZ_SECONDS the run is short, and its seed and length are fixed.
FUZZ_LENGTH = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=5000)
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_HOST = $(shell rustc --print host-tuple)
COVERAGE := --cfg fuzzing -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 \
	inline-8bit-counters pc-table trace-compares)
# Random bytes are a fine start for all but the readers. The model leaks each kernel that it
# outgrows, so a long run of it needs fresh processes.
FUZZ.traces := fuzz/seeds
FUZZ.model = $(if $(FUZZ_SECONDS),-fork=1 -ignore_ooms=1 -ignore_timeouts=0)

fuzz:
	RUSTFLAGS='$(COVERAGE)' cargo build -q --manifest-path fuzz/Cargo.toml --target $(FUZZ_HOST) $(FUZZ_TARGETS:%=--bin %)
	@mkdir -p fuzz/artifacts $(FUZZ_TARGETS:%=fuzz/corpus/%)
	@$(foreach target,$(FUZZ_TARGETS),\
		fuzz/target/$(FUZZ_HOST)/debug/$(target) $(FUZZ_LENGTH) -timeout=20 -len_control=0 \
			-artifact_prefix=fuzz/artifacts/$(target)- fuzz/corpus/$(target) $(FUZZ.$(target)) 2> fuzz/target/log \
			|| { tail -40 fuzz/target/log; exit 1; }; echo "ok $(target): $$(grep 'cov:' fuzz/target/log | tail -1)";)
