# A thin front to the CMake presets. Each goal first has tools/setup install the packages it needs.

PRESET ?= release
PREFIX ?= /usr/local
CASES ?= ../shared/cases
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# ARGS goes to the program that a goal runs: make mnist ARGS="--mode eager"
ARGS ?=

BUILD := build/$(PRESET)

# $(call build,SETUP_GOAL,CMAKE_TARGET)
define build
	@tools/setup $(1)
	@cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_ARGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target $(2)
endef

.PHONY: all test sanitize mnist bench conformance test-interop generate lint format install clean help
.NOTPARALLEL:

all: ## Build the library and the command
	$(call build,build,installable)

test: ## Build everything and run the tests
	$(call build,test,all)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure $(ARGS)

sanitize: ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@tools/setup sanitize
	$(MAKE) test PRESET=asan

mnist: ## Train the example on Fashion-MNIST
	$(call build,mnist,mnist)
	$(BUILD)/bin/mnist $(ARGS)

bench: ## Time the workloads beside JAX, PyTorch and TensorFlow, which it installs
	$(call build,bench,unigrad_bench first_gradient mnist)
	benchmarks/run $(BUILD)/bin $(ARGS)

conformance: ## Run the cases in CASES on each instruction set that this machine has
	$(call build,test,unigrad_conformance)
	@tools/each-isa $(BUILD)/bin/unigrad_conformance $(CASES) $(ARGS)

test-interop: ## Check exported graphs and weights against TensorFlow
	$(call build,interop,test-interop)

generate: ## Rewrite the typed wrappers and docs/ops.md from the op registry
	$(call build,test,generate)

lint: ## Check formatting, clang-tidy, Python and the direction of includes
	@tools/setup lint
	@cmake --preset release --log-level=WARNING $(CMAKE_ARGS)
	@cmake --build build/release --target unigrad_schema
	tools/lint $(ARGS)

format: ## Format the sources in place
	@tools/setup lint
	tools/lint --fix $(ARGS)

install: ## Install the headers, library, command, pkg-config file and CMake package under PREFIX
	$(call build,build,installable)
	cmake --install $(BUILD) --prefix $(abspath $(PREFIX)) --strip

clean: ## Delete everything that was built
	rm -rf build

help: ## List these goals
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14
