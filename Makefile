# A thin front to the CMake presets. Each goal first has tools/setup install the packages it needs.

PRESET ?= release
PREFIX ?= /usr/local
CASES ?= ../shared/cases
FORTUNES ?= /usr/share/games/fortunes
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# ARGS goes to the program that a goal runs: make mnist ARGS="--mode eager"
ARGS ?=
# How many of the CASES run as "mlir" functions; all, if this is empty.
MLIR_SAMPLE ?=

# For each target of make fuzz.
FUZZ_SECONDS ?= 600

BUILD = build/$(PRESET)
CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

# The folder with PJRT's header and XLA's CPU plug-in, which the goals with `xla` below fetch.
# `make install XLA_PACKAGE=` fetches nothing, and builds without the PJRT runtime.
XLA_PACKAGE ?= $$(tools/xla-package)
WITH_XLA = $(and $(filter xla,$(1)),$(XLA_PACKAGE))
# Runs what follows on the plug-in that the environment names, or else on that one.
ON_PLUGIN = UNIGRAD_PJRT_PLUGIN="$${UNIGRAD_PJRT_PLUGIN:-$(XLA_PACKAGE)/xla_cpu_pjrt.so}"

# $(call configure,SETUP_GOALS)
define configure
	@tools/setup $(1)
	@$(if $(WITH_XLA),xla=$(XLA_PACKAGE) &&) cmake --preset $(PRESET) --log-level=WARNING \
	  $(if $(WITH_XLA),-DUNIGRAD_XLA_PACKAGE="$$xla") $(CMAKE_ARGS)
endef

# $(call build,SETUP_GOALS,CMAKE_TARGET)
define build
	$(call configure,$(1))
	@cmake --build $(BUILD) --parallel $(JOBS) --target $(2)
endef

.PHONY: all test sanitize asan tsan fuzz coverage mnist conformance test-interop test-stablehlo generate
.PHONY: bench bench-workloads bench-science bench-mlir bench-gpu test-gpu test-onnx test-packages
.PHONY: finetune lint format install deb clean help
.NOTPARALLEL:

all: ## Build the library and the command
	$(call build,build,installable)

test: ## Build everything and run the tests
	$(call build,test xla,all)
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
	$(call build,mnist $(if $(findstring mlir,$(ARGS)),xla),mnist)
	$(if $(findstring mlir,$(ARGS)),$(ON_PLUGIN)) $(BUILD)/bin/mnist $(ARGS)

finetune: ## Download a sentence encoder as ONNX, and fine-tune it from C to classify fortunes
	$(call build,finetune,finetune)
	model=$$(examples/finetune/download) && $(BUILD)/bin/finetune "$$model/model.onnx" \
	  "$$model/vocab.txt" $(FORTUNES) $(BUILD)/tuned.onnx $(BUILD)/head.safetensors $(ARGS)

bench: bench-workloads bench-science bench-mlir ## Run the next three

bench-workloads: ## Time the workloads beside JAX, PyTorch and TensorFlow, which it installs
	$(call build,bench,unigrad_bench first_gradient mnist)
	benchmarks/run workloads $(BUILD)/bin $(ARGS)

bench-science: ## Time the scientific problems beside JAX, and a leapfrog step from C
	$(call build,bench,leapfrog)
	benchmarks/run science $(BUILD)/bin $(ARGS)
	$(BUILD)/bin/leapfrog

bench-mlir: ## Time the workloads as "mlir" functions beside JAX's StableHLO, on one plug-in
	$(call build,bench xla,unigrad_bench unigrad_bench_text)
	$(ON_PLUGIN) benchmarks/run mlir $(BUILD)/bin $(ARGS)

bench-gpu: ## Time the large workloads on a GPU beside JAX and PyTorch; ARGS=--cpu needs none
	$(call build,xla,unigrad_bench)
	benchmarks/run gpu $(BUILD)/bin $(ARGS)

conformance: ## Run the cases in CASES on each instruction set that this machine has, and as "mlir"
	$(call build,test xla,unigrad_conformance)
	@tools/each-isa $(BUILD)/bin/unigrad_conformance $(CASES) $(ARGS)
	$(ON_PLUGIN) $(BUILD)/bin/unigrad_conformance $(CASES) --mlir $(MLIR_SAMPLE:%=--sample %) $(ARGS)

test-interop: test-onnx test-stablehlo ## Also check exported graphs and weights against TensorFlow
	$(call build,interop,test-interop)

test-onnx: ## Check ONNX files against ONNX Runtime and PyTorch, in both directions
	$(call build,interop,test-onnx)

test-stablehlo: ## Check exported StableHLO with jaxlib's verifier and with IREE
	$(call build,interop,test-stablehlo)

test-gpu: ## Run the "mlir" tests on a GPU; with none, compile every lowering for an H100
	$(call configure,xla)
	tests/gpu/run $(BUILD) $(CASES) $(JOBS) $(ARGS)

test-packages: ## Install the wheel and the crate as a user would, and train with each
	@tools/setup test
	bindings/python/check-packages $(ARGS)
	bindings/rust/check-package

# The second step builds the library from what the first has written.
generate: ## Rewrite the wrappers, the bindings' declarations and the reference; record the ABI
	$(call build,test,generate)
	@cmake --build $(BUILD) --parallel $(JOBS) --target abi-baseline

lint: override PRESET = release
lint: ## Check formatting, includes, clang-tidy, ruff, mypy and clippy
	$(call configure,lint xla)
	@cmake --build build/release --target unigrad_schema
	tools/lint $(ARGS)

format: ## Format the sources in place
	@tools/setup lint
	tools/lint --fix $(ARGS)

install: ## Install the headers, library, command, pkg-config file and CMake package under PREFIX
	$(call build,build $(if $(XLA_PACKAGE),xla),installable)
	cmake --install $(BUILD) --prefix $(abspath $(PREFIX)) --strip

deb: ## Make a Debian package of what install installs, in the build folder
	$(call build,deb xla,installable)
	cd $(BUILD) && cpack

clean: ## Delete everything that was built
	rm -rf build

help: ## List these goals
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 17
