# Builds that run on other machines than this one. Zig links against the glibc of RHEL 7.

.PHONY: release release-jar
GLIBC := 2.17
RELEASE_PROCESSORS := x86_64 aarch64
RELEASE_TOOLS := target/release-tools
ZIGBUILD = PATH="$(abspath $(RELEASE_TOOLS))/bin:$$PATH" cargo zigbuild -q --release
PACKED_NATIVES := target/native java/scheduler/target/classes/hsmrpl/native

ensure_portable = for file in $(1); do \
	versions=$$(readelf -V $$file | grep -oP 'GLIBC_\K[0-9.]+') || exit; \
	newest=$$(printf '%s\n' $(GLIBC) $$versions | sort -V | tail -1); \
	test $$newest = $(GLIBC) || { echo "$$file needs glibc $$newest"; exit 1; }; done

$(RELEASE_TOOLS)/ready:
	python3 -m venv $(RELEASE_TOOLS) && $(RELEASE_TOOLS)/bin/pip install -q cargo-zigbuild==0.24.1 ziglang==0.17.1
	rustup -q target add $(RELEASE_PROCESSORS:%=%-unknown-linux-gnu)
	touch $@

# The C library calls only memcpy and the like, so it is portable as it stands.
HOST_LINUX := $(shell uname -m)-unknown-linux-gnu
release: release-jar lib
	$(ZIGBUILD) -p hsmrpl-cli --target $(HOST_LINUX).$(GLIBC)
	@mkdir -p dist/bin && cp target/$(HOST_LINUX)/release/hsmrpl dist/bin/
	@$(call ensure_portable,dist/bin/hsmrpl dist/lib/libhsmrpl.so)

# The libraries are removed afterwards, or later jars would carry a stale one.
release-jar: $(RELEASE_TOOLS)/ready
	$(ZIGBUILD) -p hsmrpl-jni $(RELEASE_PROCESSORS:%=--target %-unknown-linux-gnu.$(GLIBC))
	@rm -rf $(PACKED_NATIVES)
	@for processor in $(RELEASE_PROCESSORS); do \
		install -D -t target/native/linux-$$processor target/$$processor-unknown-linux-gnu/release/libhsmrpl_jni.so || exit; \
	done
	@$(call ensure_portable,target/native/*/*.so)
	$(MVN) -pl scheduler package -DskipTests
	@mkdir -p dist && cp java/scheduler/target/hsmrpl-yarn.jar dist/ && rm -rf $(PACKED_NATIVES)
