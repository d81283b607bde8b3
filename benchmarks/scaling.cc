// unigrad_scaling [NAME...]: how time and memory grow when one dimension of a program grows
// tenfold.
//
// Each measurement is a child process: the CPU time that it takes, and what it adds to its peak
// resident memory.

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <filesystem>

#include "tests/harness/model.h"
#include "unigrad/unigrad.h"

namespace ug::bench {
namespace {

using harness::Model;
using harness::Owned;
using harness::Tensors;

// Emits into a scope; `n` is the dimension that grows.
using Body = UG_Tensor* (*)(UG_Context* c, UG_Tensor* x, int n, UG_Status* s);
using Task = std::function<void(UG_Context* c, int n, UG_Status* s)>;

constexpr int64_t kWidth = 16;

UG_Tensor* Int(UG_Context* c, int value, UG_Status* s) {
  return UG_NewScalar(c, UG_INT32, value, s);
}

UG_Tensor* Halves(UG_Context* c, UG_Status* s) {
  return UG_Fill(c, &kWidth, 1, UG_NewScalar(c, UG_FLOAT32, 0.5, s), s);
}

// `n` multiples of `x`, no two the same.
Tensors Terms(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  Tensors terms(n);
  for (int i = 0; i < n; ++i) terms[i] = UG_Mul(c, x, UG_NewScalar(c, UG_FLOAT32, i + 2, s), s);
  return terms;
}

Tensors Sines(UG_Context* c, Tensors values, UG_Status* s) {
  for (UG_Tensor*& value : values) value = UG_Sin(c, value, s);
  return values;
}

// Applies `step` to a counter and `state`, `trips` times.
Tensors Repeat(UG_Context* c, int trips, Tensors state, const Model& step, UG_Status* s) {
  state.insert(state.begin(), Int(c, 0, s));
  const auto size = static_cast<int>(state.size());
  const auto test = [trips](UG_Context* inner, const Tensors& in, UG_Status* status) {
    return Tensors{UG_Less(inner, in[0], Int(inner, trips, status), status)};
  };
  const auto body = [step](UG_Context* inner, const Tensors& in, UG_Status* status) {
    Tensors next = step(inner, {in.begin() + 1, in.end()}, status);
    next.insert(next.begin(), UG_AddV2(inner, in[0], Int(inner, 1, status), status));
    return next;
  };
  Tensors last(size);
  UG_While(c, harness::NewFunction("test", 1, test, s).get(),
           harness::NewFunction("body", size, body, s).get(), state.data(), size, last.data(),
           nullptr, s);
  return {last.begin() + 1, last.end()};
}

UG_Tensor* Chain(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  for (int i = 0; i < n; ++i) x = UG_Sin(c, x, s);
  return x;
}

UG_Tensor* Layers(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const int64_t square[] = {4, 4};
  UG_Tensor *weights = UG_Reshape(c, x, square, 2, s), *y = weights;
  for (int i = 0; i < n; ++i) y = UG_Tanh(c, UG_MatMul(c, y, weights, 0, 0, s), s);
  return y;
}

UG_Tensor* Summands(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  return UG_AddN(c, Sines(c, Terms(c, x, n, s), s).data(), n, s);
}

UG_Tensor* Packed(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  return UG_Sin(c, UG_Pack(c, Terms(c, x, n, s).data(), n, 0, s), s);
}

UG_Tensor* Joined(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  return UG_Sin(c, UG_ConcatV2(c, Terms(c, x, n, s).data(), n, 0, s), s);
}

UG_Tensor* Rows(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const int64_t dims[] = {n, kWidth};
  UG_Tensor* matrix = UG_Sin(c, UG_BroadcastTo(c, x, dims, 2, s), s);
  for (int i = 0; i < n; ++i) x = UG_Mul(c, x, UG_GatherV2(c, matrix, Int(c, i, s), 0, 0, s), s);
  return x;
}

UG_Tensor* Trips(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  return Repeat(c, n, {x}, Sines, s)[0];
}

UG_Tensor* Variables(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  return UG_AddN(c, Repeat(c, 3, Terms(c, x, n, s), Sines, s).data(), n, s);
}

UG_Tensor* Loops(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  for (int i = 0; i < n; ++i) x = Trips(c, x, 3, s);
  return x;
}

UG_Tensor* Branches(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const Owned<UG_Function> sine = harness::NewFunction("sine", 1, Sines, s);
  const Owned<UG_Function> cosine = harness::NewFunction("cos", 1, harness::OpModel("Cos", {}), s);
  const int64_t axis = 0;
  for (int i = 0; i < n; ++i) {
    UG_Tensor* input = x;
    UG_Tensor* small = UG_Less(c, UG_Max(c, x, &axis, 1, 0, s), UG_Min(c, x, &axis, 1, 0, s), s);
    UG_If(c, small, sine.get(), cosine.get(), &input, 1, &x, 1, s);
  }
  return x;
}

UG_Tensor* List(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  UG_Tensor* any = Int(c, -1, s);
  const auto push = [](UG_Context* inner, const Tensors& in, UG_Status* status) {
    return Tensors{UG_TensorListPushBack(inner, in[0], in[1], status),
                   UG_Sin(inner, in[1], status)};
  };
  UG_Tensor* list = Repeat(c, n, {UG_EmptyTensorList(c, any, any, UG_FLOAT32, s), x}, push, s)[0];
  return UG_TensorListStack(c, list, any, UG_FLOAT32, -1, s);
}

// A matrix of n + 1 rows after `trip` has had it with each i below n.
template <UG_Tensor* (*trip)(UG_Context*, UG_Tensor* matrix, UG_Tensor* i, UG_Status*)>
UG_Tensor* Updated(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const int64_t dims[] = {n + 1, kWidth};
  const auto step = [](UG_Context* inner, const Tensors& in, UG_Status* status) {
    return Tensors{trip(inner, in[0], in[1], status),
                   UG_AddV2(inner, in[1], Int(inner, 1, status), status)};
  };
  return Repeat(c, n, {UG_BroadcastTo(c, x, dims, 2, s), Int(c, 0, s)}, step, s)[0];
}

UG_Tensor* SetRow(UG_Context* c, UG_Tensor* matrix, UG_Tensor* i, UG_Tensor* row, UG_Status* s) {
  return UG_TensorScatterUpdate(c, matrix, UG_Pack(c, &i, 1, 0, s), row, s);
}

UG_Tensor* FillRow(UG_Context* c, UG_Tensor* matrix, UG_Tensor* i, UG_Status* s) {
  UG_Tensor* row = UG_Sin(c, UG_GatherV2(c, matrix, i, 0, 0, s), s);
  return SetRow(c, matrix, UG_AddV2(c, i, Int(c, 1, s), s), row, s);
}

UG_Tensor* SwapRows(UG_Context* c, UG_Tensor* matrix, UG_Tensor* i, UG_Status* s) {
  UG_Tensor* next = UG_AddV2(c, i, Int(c, 1, s), s);
  UG_Tensor* once = SetRow(c, matrix, i, UG_GatherV2(c, matrix, next, 0, 0, s), s);
  return SetRow(c, once, next, UG_GatherV2(c, matrix, i, 0, 0, s), s);
}

UG_Tensor* SwapInBranch(UG_Context* c, UG_Tensor* matrix, UG_Tensor* i, UG_Status* s) {
  const auto swap = [](UG_Context* inner, const Tensors& in, UG_Status* status) {
    return Tensors{SwapRows(inner, in[0], in[1], status)};
  };
  const auto keep = [](UG_Context*, const Tensors& in, UG_Status*) { return Tensors{in[0]}; };
  UG_Tensor *inputs[] = {matrix, i}, *result = nullptr;
  UG_If(c, UG_Less(c, Int(c, 0, s), i, s), harness::NewFunction("swap", 1, swap, s).get(),
        harness::NewFunction("keep", 1, keep, s).get(), inputs, 2, &result, 1, s);
  return result;
}

UG_Tensor* CheckpointedScan(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const int64_t dims[] = {n, kWidth};
  const auto step = [](UG_Context* inner, const Tensors& in, UG_Status* status) {
    return Tensors(2, UG_Sin(inner, UG_AddV2(inner, in[0], in[1], status), status));
  };
  UG_LoopOptions* options = UG_NewLoopOptions(s);
  UG_SetCheckpointInterval(options, 10, s);
  UG_Tensor *rows = UG_BroadcastTo(c, x, dims, 2, s), *outputs[2] = {};
  UG_Scan(c, harness::NewFunction("step", 2, step, s).get(), &x, 1, &rows, 1, outputs, 2, options,
          s);
  UG_DeleteLoopOptions(options);
  return UG_Square(c, outputs[1], s);
}

template <Body body>
UG_Tensor* Slope(UG_Context* c, UG_Tensor* x, int n, UG_Status* s) {
  const Owned<UG_Context> tape(UG_NewTape(c, 0, s));
  UG_Watch(tape.get(), x, s);
  UG_Tensor *y = body(tape.get(), x, n, s), *gradient = nullptr;
  UG_Gradient(tape.get(), &y, nullptr, 1, &x, 1, &gradient, s);
  return gradient;
}

Owned<UG_Function> GradientFunction(Body body, int n, UG_Status* s) {
  const auto model = [=](UG_Context* c, const Tensors& in, UG_Status* status) {
    const Owned<UG_Context> tape(UG_NewTape(c, 0, status));
    UG_Watch(tape.get(), in[0], status);
    UG_Tensor *y = body(tape.get(), in[0], n, status), *gradient = nullptr;
    UG_Gradient(tape.get(), &y, nullptr, 1, in.data(), 1, &gradient, status);
    return Tensors{gradient};
  };
  return harness::NewFunction("gradient", 1, model, s);
}

// Traced, this is the time to trace, compile and run once.
Task Gradient(Body body, const char* mode) {
  return [=](UG_Context* c, int n, UG_Status* s) {
    UG_SetTracingImplementation(mode, s);
    harness::Call(c, GradientFunction(body, n, s).get(), {Halves(c, s)}, s);
  };
}

Task ExportAndImport(Body body, uint32_t flags) {
  return [=](UG_Context* c, int n, UG_Status* s) {
    UG_Tensor* x = Halves(c, s);
    UG_Buffer* bytes =
        UG_ExportFunction(GradientFunction(body, n, s).get(), &x, 1, flags, nullptr, s);
    UG_DeleteContext(UG_ImportGraph(UG_BufferData(bytes), UG_BufferSize(bytes), s));
    UG_DeleteBuffer(bytes);
  };
}

void TrainParameters(UG_Context* c, int n, UG_Status* s) {
  UG_Optimizer* adam = UG_NewAdam(0.1, s);
  const int size = UG_OptimizerStateSize(adam, n);
  const auto step = [&](UG_Context* inner, const Tensors& in, UG_Status* status) {
    Tensors out(in.size());
    UG_ApplyGradients(inner, adam, nullptr, in.data(), in.data(), n, &in[n], size, out.data(),
                      &out[n], status);
    return out;
  };
  Tensors inputs = Terms(c, Halves(c, s), n, s);
  inputs.resize(n + size);
  UG_InitOptimizerState(c, adam, inputs.data(), n, &inputs[n], size, s);
  harness::Call(c, harness::NewFunction("step", n + size, step, s).get(), inputs, s);
  UG_DeleteOptimizer(adam);
}

void SaveAndLoad(UG_Context* c, int n, UG_Status* s) {
  std::vector<std::string> names(n);
  std::vector<const char*> pointers(n);
  for (int i = 0; i < n; ++i) pointers[i] = (names[i] = std::to_string(i)).c_str();
  const auto path = std::filesystem::temp_directory_path() / std::to_string(getpid());
  UG_SaveTensors(path.c_str(), pointers.data(), Terms(c, Halves(c, s), n, s).data(), n, nullptr,
                 nullptr, 0, s);
  UG_TensorFile* file = UG_OpenTensorFile(path.c_str(), s);
  for (const char* name : pointers) UG_LoadTensor(c, file, name, s);
  UG_DeleteTensorFile(file);
  std::filesystem::remove(path);
}

struct Case {
  std::string name;
  int usual;
  Task task;
};

std::vector<Case> Cases() {
  std::vector<Case> cases;
  const auto in_both_modes = [&](const std::string& name, int usual, Body body) {
    cases.push_back({name + "/eager", usual, Gradient(body, "eager")});
    cases.push_back({name + "/traced", usual, Gradient(body, "graphdef")});
  };
  in_both_modes("chain", 5000, Chain);
  in_both_modes("layers", 1000, Layers);
  in_both_modes("summands", 1000, Summands);
  in_both_modes("packed", 1000, Packed);
  in_both_modes("joined", 1000, Joined);
  in_both_modes("rows", 1000, Rows);
  in_both_modes("trips", 5000, Trips);
  in_both_modes("variables", 200, Variables);
  in_both_modes("loops", 100, Loops);
  in_both_modes("branches", 200, Branches);
  in_both_modes("list", 5000, List);
  // Eagerly the caller still holds the old matrix, so each update copies it.
  cases.push_back({"fill/traced", 5000, Gradient(Updated<FillRow>, "graphdef")});
  cases.push_back({"swap/traced", 5000, Gradient(Updated<SwapRows>, "graphdef")});
  cases.push_back({"swap_if/traced", 5000, Gradient(Updated<SwapInBranch>, "graphdef")});
  cases.push_back({"fill_hvp/traced", 2000, Gradient(Slope<Updated<FillRow>>, "graphdef")});
  cases.push_back({"scan_hvp/traced", 2000, Gradient(Slope<CheckpointedScan>, "graphdef")});
  cases.push_back({"parameters", 200, TrainParameters});
  cases.push_back({"binary_graph", 2000, ExportAndImport(Chain, 0)});
  cases.push_back({"text_graph", 2000, ExportAndImport(Chain, UG_EXPORT_TEXT)});
  cases.push_back({"graph_functions", 100, ExportAndImport(Loops, 0)});
  cases.push_back({"saved_tensors", 5000, SaveAndLoad});
  return cases;
}

struct Cost {
  double seconds = 0;
  double megabytes = 0;
};

Cost CostSoFar() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
          static_cast<double>(usage.ru_maxrss) / 1024};
}

bool Run(const Task& task, int n) {
  const Owned<UG_Status> status(UG_NewStatus());
  const Owned<UG_Context> eager(UG_NewEagerContext(nullptr, status.get()));
  task(Owned<UG_Context>(UG_NewScope(eager.get(), status.get())).get(), n, status.get());
  std::fputs(UG_GetMessage(status.get()), stderr);
  return UG_GetCode(status.get()) == UG_OK;
}

// The quickest of a few children, each warmed up on a tiny run. Exits if the task fails.
Cost Measure(const Task& task, int n) {
  static auto* const cost = static_cast<Cost*>(
      mmap(nullptr, sizeof(Cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Cost best;
  for (int round = 0; round < 3 && best.seconds < 1; ++round) {
    if (fork() == 0) {
      const bool warm = Run(task, 3);
      const Cost before = CostSoFar();
      const bool ok = warm && Run(task, n);
      const Cost after = CostSoFar();
      *cost = {after.seconds - before.seconds, after.megabytes - before.megabytes};
      _exit(ok ? 0 : 1);
    }
    int outcome = 0;
    if (wait(&outcome) < 0 || outcome != 0) std::exit(1);
    if (round == 0 || cost->seconds < best.seconds) best = *cost;
  }
  return best;
}

void Report(const Case& each) {
  std::fflush(stdout);
  const Cost usual = Measure(each.task, each.usual), large = Measure(each.task, 10 * each.usual);
  std::printf("%-18s %6d %9.1f %9.1f %6.1f %7.1f %7.1f\n", each.name.c_str(), each.usual,
              1e3 * usual.seconds, 1e3 * large.seconds, large.seconds / usual.seconds,
              usual.megabytes, large.megabytes);
}

}  // namespace
}  // namespace ug::bench

int main(int argc, char** argv) {
  std::printf("%-18s %6s %9s %9s %6s %7s %7s\n", "", "n", "ms at n", "at 10 n", "ratio", "MB at n",
              "at 10 n");
  for (const ug::bench::Case& each : ug::bench::Cases()) {
    const auto names_it = [&](const char* prefix) { return each.name.starts_with(prefix); };
    if (argc == 1 || std::any_of(argv + 1, argv + argc, names_it)) ug::bench::Report(each);
  }
}
