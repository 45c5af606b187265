# The C libraries: building, installing and testing them. docs/embedding.md lists the variables.

.PHONY: header lib install test-c

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ABI := $(shell sed -n 's/^.define HSMRPL_ABI_VERSION //p' include/hsmrpl.h)
SONAME := libhsmrpl.so.$(ABI)
C_FUNCTIONS := $(shell sed -nE 's/^[a-z].*[ *](hsmrpl_[a-z_]+)[^a-z_ ;].*/\1/p' include/hsmrpl.h)

# TARGET is a Rust target, CROSS the prefix of its binutils, and empty ones mean this machine.
BARE_METAL = $(findstring -none,$(TARGET))
CROSS ?= $(if $(filter thumb%,$(TARGET)),arm-none-eabi-,$(if $(TARGET),$(subst -unknown,,$(TARGET))-))
PROFILE ?= $(if $(BARE_METAL),firmware,freestanding)
SMALL ?= $(if $(BARE_METAL),yes,no)
IS_SMALL = $(filter yes,$(SMALL))
LIB_DIR ?= $(if $(TARGET),dist/$(TARGET)/lib,dist/lib)
INCLUDE_DIR = $(LIB_DIR)/../include
SHARED_CC ?= $(CROSS)gcc
RUST_LIB = target/$(TARGET)/$(PROFILE)/libhsmrpl_c.a
# The compiler's smallest setting inlines so little that calls cost more flash than they save.
SIZE_FLAGS = $(if $(filter firmware,$(PROFILE)),-Cllvm-args=-inline-threshold=10)
BUILD_RUST_LIB = $(if $(SIZE_FLAGS),RUSTFLAGS="$$RUSTFLAGS $(SIZE_FLAGS)") cargo build -q -p hsmrpl-capi --profile $(PROFILE) $(TARGET:%=--target %) \
	$(if $(IS_SMALL),--no-default-features)
C_OBJECT = $(dir $(RUST_LIB))hsmrpl.o

header:
	BLESS=1 cargo test -q -p hsmrpl --features header --test header
	BLESS=1 cargo test -q -p hsmrpl --features header --test header --no-default-features

# Rust's archive also exports memset and the float routines, which could displace a firmware's own.
# So it is linked into one object, in which all but the header's functions are local.
lib:
	$(BUILD_RUST_LIB)
	@mkdir -p $(LIB_DIR) $(INCLUDE_DIR)
	@sed '$(if $(IS_SMALL),/^.define HSMRPL_H$$/a \#define HSMRPL_SMALL)' include/hsmrpl.h > $(INCLUDE_DIR)/hsmrpl.h
	@$(CROSS)ld -r --gc-sections $(C_FUNCTIONS:%=--require-defined=%) $(RUST_LIB) -o $(C_OBJECT)
	@$(CROSS)objcopy --strip-debug -R .llvmbc -R .llvmcmd $(C_FUNCTIONS:%=-G %) $(C_OBJECT)
	@rm -f $(LIB_DIR)/libhsmrpl.* && $(CROSS)ar rcsD $(LIB_DIR)/libhsmrpl.a $(C_OBJECT)
ifeq ($(BARE_METAL),)
	$(SHARED_CC) -shared -Wl,-soname,$(SONAME),-z,defs,-z,noexecstack $(C_OBJECT) -o $(LIB_DIR)/$(SONAME)
	@ln -s $(SONAME) $(LIB_DIR)/libhsmrpl.so
endif

PREFIX ?= /usr/local
INSTALLED = $(DESTDIR)$(PREFIX)
FILL_IN = sed -e 's/@VERSION@/$(VERSION)/; s/@SONAME@/$(SONAME)/'
install: lib
	install -d "$(INSTALLED)/include" "$(INSTALLED)/lib/pkgconfig" "$(INSTALLED)/lib/cmake/hsmrpl"
	install -m 644 $(INCLUDE_DIR)/hsmrpl.h "$(INSTALLED)/include/"
	install -m 644 $(LIB_DIR)/libhsmrpl.a $(LIB_DIR)/$(SONAME) "$(INSTALLED)/lib/"
	ln -sf $(SONAME) "$(INSTALLED)/lib/libhsmrpl.so"
	$(FILL_IN) capi/hsmrpl.pc.in > "$(INSTALLED)/lib/pkgconfig/hsmrpl.pc"
	$(FILL_IN) capi/hsmrplConfig.cmake.in > "$(INSTALLED)/lib/cmake/hsmrpl/hsmrplConfig.cmake"
	$(FILL_IN) capi/hsmrplConfigVersion.cmake.in > "$(INSTALLED)/lib/cmake/hsmrpl/hsmrplConfigVersion.cmake"

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror
C99 = -std=c99 $(WARNINGS) -I$(INCLUDE_DIR)
HARNESSES := $(wildcard tests/c/*.c) examples/c/worker.c examples/firmware/main.c

# The harnesses against the static library. HARNESS_FLAGS go to the compiler; RUNNER runs them.
test-c: lib
	@mkdir -p target/c
	@set -e; for source in $(HARNESSES); do \
		program=target/c/$$(basename $$source .c); \
		$(CROSS)gcc $(C99) -g -O1 $(HARNESS_FLAGS) $$source $(LIB_DIR)/libhsmrpl.a -o $$program; \
		$(RUNNER) $$program > $$program.out; echo "ok $$source"; \
	done
