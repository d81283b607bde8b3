// Times workloads in unigrad, and prints one JSON line for each. compare.py runs it beside the
// peers.

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <thread>

#include "benchmarks/peak.h"
#include "benchmarks/timing.h"
#include "benchmarks/workloads.h"
#include "unigrad/unigrad.h"

namespace ug::bench {
namespace {

using harness::Owned;
using harness::Tensors;

constexpr const char* kUsage =
    "usage: unigrad_bench [--seconds S] [--threads N] [--float64] [--eager | --mlir] "
    "[--tape-outside] [--plan] [--save DIR] [NAME...]\n"
    "NAME is a workload, or one of add, taped_mul and peak. --plan prints the plan too.\n"
    "--mlir runs a workload on the first device of UNIGRAD_PJRT_PLUGIN, with its inputs there.\n"
    "--tape-outside compiles the loss alone, and calls it under a tape.\n"
    "--save writes DIR/NAME.inputN and DIR/NAME.outputN as raw arrays.\n";

constexpr int kOpsPerRun = 1000;

struct Options {
  double seconds = 0.5;
  int threads = 0;
  UG_DataType dtype = UG_FLOAT32;
  bool mlir = false;
  bool tape_outside = false;
  bool plan = false;
  std::string save;
};

// Prints the median and the least of the times of `run`, divided by `ops`.
template <typename Run>
void PrintTimes(double seconds, int ops, Run run) {
  const std::vector<double> times = SortedTimes(seconds, run);
  std::printf(R"(, "us": %.4f, "least_us": %.4f)", times[times.size() / 2] / ops, times[0] / ops);
}

double Megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kilobytes;
  }
  return kilobytes / 1024;
}

void Save(const std::string& prefix, const Tensors& tensors, UG_Status* s) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    const auto* data = static_cast<const char*>(UG_TensorData(tensors[i], s));
    std::ofstream(prefix + std::to_string(i), std::ios::binary)
        .write(data, data != nullptr
                         ? UG_TensorSize(tensors[i]) * UG_DataTypeSize(UG_TensorType(tensors[i]))
                         : 0);
  }
}

void PrintInputs(const Tensors& inputs, size_t num_parameters) {
  std::printf(R"(, "parameters": %zu, "inputs": [)", num_parameters);
  for (size_t i = 0; i < inputs.size(); ++i) {
    harness::Sizes shape;
    for (int axis = 0; axis < UG_TensorRank(inputs[i]); ++axis)
      shape.push_back(UG_TensorDim(inputs[i], axis));
    std::printf(R"(%s["%s", %s])", i > 0 ? ", " : "", UG_DataTypeName(UG_TensorType(inputs[i])),
                harness::ToString(shape).c_str());
  }
  std::printf("]");
}

void TimeWorkload(UG_Context* eager, const Workload& workload, const Options& options,
                  UG_Status* s) {
  const Owned<UG_Context> scope(UG_NewScope(eager, s));
  Tensors inputs = NewInputs(scope.get(), workload, options.dtype, s);
  if (options.mlir) inputs = OnDevice(scope.get(), inputs, s);
  const auto n = static_cast<int>(workload.parameters.size());
  const auto loss = harness::NewFunction("loss", 1, workload.loss, s);
  const auto call_loss = [&](UG_Context* ctx, const Tensors& in, UG_Status* status) {
    return harness::Call(ctx, loss.get(), in, status);
  };
  const harness::Model differentiate =
      WithGradients(options.tape_outside ? call_loss : workload.loss, n);
  const auto step = harness::NewFunction("step", 1 + n, differentiate, s);

  // Asking for the plan traces and compiles, and runs nothing.
  UG_Buffer* plan = nullptr;
  const double compile = Microseconds(
      [&] { plan = UG_DescribePlan(eager, step.get(), inputs.data(), inputs.size(), s); });
  if (options.plan && plan != nullptr) std::fputs(UG_BufferData(plan), stderr);
  UG_DeleteBuffer(plan);

  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak resident size.
  const double before = Megabytes("VmRSS:");
  Tensors outputs(1 + n);
  PrintTimes(options.seconds, 1, [&] {
    if (options.tape_outside) {
      differentiate(Owned<UG_Context>(UG_NewScope(eager, s)).get(), inputs, s);
      return;
    }
    UG_Call(eager, step.get(), inputs.data(), inputs.size(), outputs.data(), 1 + n, s);
    std::ranges::for_each(outputs, UG_ReleaseTensor);
  });
  std::printf(R"(, "compile_ms": %.2f, "mb": %.1f, "flops": %.0f)", compile / 1000,
              Megabytes("VmHWM:") - before, workload.flops);
  outputs = harness::Call(scope.get(), step.get(), inputs, s);
  std::printf(R"(, "loss": %.7g)", UG_ReadScalar(outputs[0], s));
  if (UG_GetCode(s) == UG_OK) std::printf(R"(, "device": "%s")", UG_TensorDevice(outputs[0]));
  if (options.save.empty()) return;
  PrintInputs(inputs, n);
  Save(options.save + "/" + workload.name + ".input", inputs, s);
  Save(options.save + "/" + workload.name + ".output", outputs, s);
}

void TimeOps(UG_Context* eager, bool taped, const Options& options, UG_Status* s) {
  UG_Tensor* w = UG_NewScalar(eager, options.dtype, 1, s);
  PrintTimes(options.seconds, kOpsPerRun, [&] {
    if (!taped) {
      for (int i = 0; i < kOpsPerRun; ++i) UG_ReleaseTensor(UG_AddV2(eager, w, w, s));
      return;
    }
    const Owned<UG_Context> scope(UG_NewScope(eager, s));
    const Owned<UG_Context> tape(UG_NewTape(scope.get(), 0, s));
    UG_Watch(tape.get(), w, s);
    UG_Tensor* y = w;
    for (int i = 0; i < kOpsPerRun; ++i) y = UG_Mul(tape.get(), y, w, s);
    UG_Tensor* gradient = nullptr;
    UG_Gradient(tape.get(), &y, nullptr, 1, &w, 1, &gradient, s);
  });
  UG_ReleaseTensor(w);
}

void Measure(UG_Context* eager, const std::string& name, const Options& options, UG_Status* s) {
  const std::vector<Workload> workloads = Workloads();
  std::printf(R"({"workload": "%s")", name.c_str());
  if (const auto found = std::ranges::find(workloads, name, &Workload::name);
      found != workloads.end()) {
    TimeWorkload(eager, *found, options, s);
  } else if (name == "add" || name == "taped_mul") {
    TimeOps(eager, name == "taped_mul", options, s);
  } else if (name == "peak") {
    const int threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
    std::printf(R"(, "gflops": %.1f)",
                std::max({MeasurePeak(threads), MeasurePeak(threads), MeasurePeak(threads)}));
  } else {
    UG_SetStatus(s, UG_NOT_FOUND, ("unknown workload or option " + name + "\n" + kUsage).c_str());
  }
  std::puts("}");
}

int Main(const std::vector<std::string>& arguments) {
  const Owned<UG_Status> status(UG_NewStatus());
  Options options;
  std::vector<std::string> names;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto with_value = [&](const char* flag) {
      return arguments[i] == flag && i + 1 < arguments.size() && ++i > 0;
    };
    if (with_value("--seconds")) {
      options.seconds = std::atof(arguments[i].c_str());
    } else if (with_value("--threads")) {
      options.threads = std::atoi(arguments[i].c_str());
    } else if (with_value("--save")) {
      options.save = arguments[i];
    } else if (arguments[i] == "--float64") {
      options.dtype = UG_FLOAT64;
    } else if (arguments[i] == "--eager") {
      UG_SetTracingImplementation("eager", status.get());
    } else if (arguments[i] == "--mlir") {
      options.mlir = true;
      UG_SetTracingImplementation("mlir", status.get());
    } else if (arguments[i] == "--tape-outside") {
      options.tape_outside = true;
    } else if (arguments[i] == "--plan") {
      options.plan = true;
    } else {
      names.push_back(arguments[i]);
    }
  }
  if (names.empty()) {
    names = {"peak", "add", "taped_mul"};
    for (const Workload& workload : Workloads()) names.push_back(workload.name);
  }
  UG_ContextOptions* context_options = UG_NewContextOptions(status.get());
  UG_SetThreadCount(context_options, options.threads, status.get());
  const Owned<UG_Context> eager(UG_NewEagerContext(context_options, status.get()));
  UG_DeleteContextOptions(context_options);
  for (size_t i = 0; i < names.size() && UG_GetCode(status.get()) == UG_OK; ++i) {
    Measure(eager.get(), names[i], options, status.get());
  }
  if (UG_GetCode(status.get()) == UG_OK) return 0;
  std::fprintf(stderr, "%s\n", UG_GetMessage(status.get()));
  return 1;
}

}  // namespace
}  // namespace ug::bench

int main(int argc, char** argv) { return ug::bench::Main({argv + 1, argv + argc}); }
