# Each target first installs what is missing; see docs/install.md.

TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
RELEASE := $(TARGET_DIR)/release/steeple
# The suite uses the development build, which checks its own arithmetic and verifies the IR after each pass.
DEVELOPMENT := $(TARGET_DIR)/debug/steeple
SUITE := test examples

.PHONY: build setup run test lint pack package

build: setup
	cargo build --release --locked

setup:
	@scripts/setup.sh

run: build
	$(RELEASE) run examples/jacobi.chpl

test: setup
	cargo test --workspace --locked
	$(DEVELOPMENT) test --gpu=cpu $(SUITE)
	$(DEVELOPMENT) test --gpu=nvidia --gpu-arch=sm_90 --assemble-only $(SUITE)
	$(DEVELOPMENT) test --gpu=amd --gpu-arch=gfx90a,gfx1100 --assemble-only $(SUITE)

lint:
	scripts/lint.sh

# The suite as one program, for a machine with a GPU and no compiler.
GPU_ARCH ?= sm_90
pack: build
	$(RELEASE) test --gpu-arch=$(GPU_ARCH) --pack pack/suite $(SUITE)

package: build
	scripts/package.sh $(RELEASE) $(TARGET_DIR)/package
