# What the kernel costs a board, and whether that is within its budgets.

.PHONY: firmware-size
firmware-size: private SHELL := bash
firmware-size: private .SHELLFLAGS := -eo pipefail -c

FLASH_BUDGET := 49152
RAM_BUDGET := 32768
EXAMPLE_CALLS = $(sort $(shell grep -oP 'hsmrpl_\w+(?=\x28)' examples/firmware/main.c))
KERNEL_CALLS = $(filter-out hsmrpl_planner_%,$(C_FUNCTIONS))
DIAGNOSTIC_CALLS = $(filter hsmrpl_get_% hsmrpl_explain hsmrpl_audit hsmrpl_in_use hsmrpl_copy,$(KERNEL_CALLS))

# $(call flash,FUNCTIONS) prints the bytes of those alone, with their float and memory routines.
flash = $(CROSS)ld -static --gc-sections -z noexecstack -e $(firstword $(1)) $(1:%=--require-defined=%) \
	$(LIB_DIR)/libhsmrpl.a -o $(EMBEDDING)/size.elf && $(CROSS)size $(EMBEDDING)/size.elf | awk 'END {print $$1 + $$2}'

firmware-size: TARGET ?= thumbv7em-none-eabihf
firmware-size:
	@$(SUBMAKE) lib TARGET=$(TARGET); mkdir -p $(EMBEDDING)
	@bytes=$$($(call flash,$(EXAMPLE_CALLS))); \
		echo "flash, the example's calls: $$bytes bytes of $(FLASH_BUDGET)"; test $$bytes -le $(FLASH_BUDGET)
	@echo -n "flash, every call that schedules: "; $(call flash,$(filter-out $(DIAGNOSTIC_CALLS),$(KERNEL_CALLS)))
	@echo -n "flash, with questions, audit and copy: "; $(call flash,$(KERNEL_CALLS))
	@echo -n "flash, the planner alone: "; $(call flash,$(filter hsmrpl_planner_%,$(C_FUNCTIONS)))
	@bytes=$$(($$(echo 'HSMRPL_MEMORY_SIZE(16, 16, 1, 32, 32, 0, 256, 0, 0, 0, 0)' \
		| cpp -P -imacros $(INCLUDE_DIR)/hsmrpl.h | sed 's/(size_t)//g'))); \
		echo "RAM, 16 nodes, 32 jobs, 256 tasks: $$bytes bytes of $(RAM_BUDGET)"; test $$bytes -le $(RAM_BUDGET)
	@$(CROSS)gcc $(C99) -Os $(BOARD_FLAGS) tests/embedding/stack_gauge.c examples/firmware/main.c \
		$(LIB_DIR)/libhsmrpl.a -o $(EMBEDDING)/gauged.elf
	@$(BOARD) $(EMBEDDING)/gauged.elf 2>&1 | grep stack
