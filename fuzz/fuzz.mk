# The fuzz targets, with overflow checks and debug assertions on. cargo-fuzz saves each finding in
# fuzz/artifacts, and prints the command that shows it again.

.PHONY: fuzz fuzz-tools
FUZZ_TARGETS ?= $(shell cargo fuzz list)
# Without FUZZ_SECONDS the run is short, and its seed and length are fixed.
FUZZ_LENGTH = $(if $(FUZZ_SECONDS),-max_total_time=$(FUZZ_SECONDS),-seed=1 -runs=5000)
# A sanitizer, such as `address`, is an unstable feature of the compiler.
SANITIZER ?= none
FUZZ_RUN = $(if $(filter-out none,$(SANITIZER)),RUSTC_BOOTSTRAP=1) cargo fuzz run --dev --sanitizer $(SANITIZER)
FUZZ_LOG := target/fuzz.log

fuzz-tools:
	@command -v cargo-fuzz > /dev/null || cargo install -q --locked --debug cargo-fuzz@0.13.2

# A target's seeds, if it has any, are only read. What it learns goes into its corpus.
fuzz: fuzz-tools
	@mkdir -p target $(FUZZ_TARGETS:%=fuzz/corpus/%)
	@$(foreach target,$(FUZZ_TARGETS),\
		$(FUZZ_RUN) $(target) fuzz/corpus/$(target) $(wildcard fuzz/seeds/$(target)) \
			-- $(FUZZ_LENGTH) -max_len=4096 -len_control=0 -timeout=20 > $(FUZZ_LOG) 2>&1 \
			|| { grep -A6 -E '^error|panicked|ERROR|Reproduce' $(FUZZ_LOG); echo 'See $(FUZZ_LOG)'; exit 1; }; \
		echo "ok $(target): $$(grep DONE $(FUZZ_LOG))";)
