# A thin front to the CMake presets. Each goal first has tools/setup install the packages it needs.

PRESET ?= release
PREFIX ?= /usr/local
CASES ?= ../shared/cases
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# ARGS goes to the program that a goal runs: make mnist ARGS="--mode eager"
ARGS ?=

# For each target of make fuzz.
FUZZ_SECONDS ?= 600

BUILD = build/$(PRESET)
CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

# $(call build,SETUP_GOAL,CMAKE_TARGET)
define build
	@tools/setup $(1)
	@cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_ARGS)
	@cmake --build $(BUILD) --parallel $(JOBS) --target $(2)
endef

.PHONY: all test sanitize asan tsan fuzz coverage mnist conformance test-interop generate
.PHONY: bench bench-workloads bench-science test-packages lint format install deb clean help
.NOTPARALLEL:

all: ## Build the library and the command
	$(call build,build,installable)

test: ## Build everything and run the tests
	$(call build,test,all)
	$(CTEST) $(ARGS)

sanitize: asan tsan ## Run both of the next two

asan tsan fuzz coverage: override PRESET = $@
# Tests ask for more memory than there is, and expect a status.
asan fuzz: export ASAN_OPTIONS ?= allocator_may_return_null=1

asan: ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(call build,sanitize,all)
	$(CTEST) $(ARGS)

tsan: ## Run the tests that use threads under ThreadSanitizer
	$(call build,sanitize,threaded_tests)
	$(CTEST) --label-regex threads $(ARGS)

fuzz: ## Fuzz each target, or those in ARGS, for FUZZ_SECONDS
	$(call build,sanitize,unigrad_fuzzer)
	tests/fuzz/run $(BUILD) $(FUZZ_SECONDS) $(ARGS)

coverage: ## Run the tests, and fail unless they reach 90% of the library's lines
	$(call build,sanitize,all)
	tools/coverage $(BUILD) $(CTEST)

mnist: ## Train the example on Fashion-MNIST
	$(call build,mnist,mnist)
	$(BUILD)/bin/mnist $(ARGS)

bench: bench-workloads bench-science ## Run both benchmarks

bench-workloads: ## Time the workloads beside JAX, PyTorch and TensorFlow, which it installs
	$(call build,bench,unigrad_bench first_gradient mnist)
	benchmarks/run workloads $(BUILD)/bin $(ARGS)

bench-science: ## Time the scientific problems beside JAX, and a leapfrog step from C
	$(call build,bench,leapfrog)
	benchmarks/run science $(BUILD)/bin $(ARGS)
	$(BUILD)/bin/leapfrog

conformance: ## Run the cases in CASES on each instruction set that this machine has
	$(call build,test,unigrad_conformance)
	@tools/each-isa $(BUILD)/bin/unigrad_conformance $(CASES) $(ARGS)

test-interop: ## Check exported graphs and weights against TensorFlow
	$(call build,interop,test-interop)

test-packages: ## Install the wheel and the crate as a user would, and train with each
	@tools/setup test
	bindings/python/check-packages $(ARGS)
	bindings/rust/check-package

# The second step builds the library from what the first has written.
generate: ## Rewrite the wrappers, the bindings' declarations and the reference; record the ABI
	$(call build,test,generate)
	@cmake --build $(BUILD) --parallel $(JOBS) --target abi-baseline

lint: ## Check formatting, includes, clang-tidy, ruff, mypy and clippy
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

deb: ## Make a Debian package of what install installs, in the build folder
	$(call build,deb,installable)
	cd $(BUILD) && cpack

clean: ## Delete everything that was built
	rm -rf build

help: ## List these goals
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17
