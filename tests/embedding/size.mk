# What the kernel costs a board.

.PHONY: firmware-size
firmware-size: private SHELL := bash
firmware-size: private .SHELLFLAGS := -eo pipefail -c

# Flash is that of the kernel's functions alone, with the float and memory routines that they need.
firmware-size: TARGET ?= thumbv7em-none-eabihf
firmware-size:
	@$(SUBMAKE) lib TARGET=$(TARGET); mkdir -p $(EMBEDDING)
	@flash() { $(CROSS)ld -static --gc-sections -z noexecstack -e $$2 $$(printf -- '--require-defined=%s ' "$${@:2}") \
		$(LIB_DIR)/libhsmrpl.a -o $(EMBEDDING)/size.elf; \
		echo "flash, $$1: $$($(CROSS)size $(EMBEDDING)/size.elf | awk 'END {print $$1 + $$2}') bytes"; }; \
	flash "the example's calls" $$(grep -oE 'hsmrpl_\w+\(' examples/firmware/main.c | tr -d '('); \
	flash "every call but the planner's" $(filter-out hsmrpl_planner_%,$(C_FUNCTIONS)); \
	flash "the planner alone" $(filter hsmrpl_planner_%,$(C_FUNCTIONS))
	@echo "RAM, 16 nodes, 32 jobs, 256 tasks: $$(($$(echo 'HSMRPL_MEMORY_SIZE(16, 16, 1, 32, 32, 0, 256, 0, 0, 0, 0)' \
		| cpp -P -imacros include/hsmrpl.h | sed 's/(size_t)//g'))) bytes"
	@$(CROSS)gcc $(C99) -Os $(BOARD_FLAGS) tests/embedding/stack_gauge.c examples/firmware/main.c \
		$(LIB_DIR)/libhsmrpl.a -o $(EMBEDDING)/gauged.elf
	@$(BOARD) $(EMBEDDING)/gauged.elf 2>&1 | grep stack
