#include "tests/embedding/workloads.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "tests/harness/model.h"

namespace ug::test {
namespace {

using Handles = Workload::Handles;
using Context = harness::Owned<UG_Context>;
using In = UG_Tensor* const*;

UG_Tensor* Float(UG_Context* c, double value, UG_Status* s) {
  return UG_NewScalar(c, UG_FLOAT32, value, s);
}

UG_Tensor* Total(UG_Context* c, UG_Tensor* x, UG_Status* s) {
  const int64_t flat = -1, axis = 0;
  return UG_Sum(c, UG_Reshape(c, x, &flat, 1, s), &axis, 1, 0, s);
}

// The models below take two tensors and give two.
using Body = void (*)(UG_Context* c, In in, UG_Tensor** out, const Handles& h, UG_Status* s);

template <Body kBody>
void Define(Handles& h, int slot, UG_Status* s, int num_outputs = 2) {
  const UG_Model model = [](UG_Context* c, In in, int32_t, UG_Tensor** out, int32_t, void* user,
                            UG_Status* status) {
    kBody(c, in, out, *static_cast<const Handles*>(user), status);
  };
  if (h.functions[slot] != nullptr) return;
  h.functions[slot] = UG_NewFunction("model", model, num_outputs, &h, nullptr, s);
}

// The gradients of the first output of `kBody`.
template <Body kBody>
void Gradients(UG_Context* c, In in, UG_Tensor** out, const Handles& h, UG_Status* s) {
  const Context tape(UG_NewTape(c, 0, s));
  UG_Watch(tape.get(), in[0], s);
  UG_Watch(tape.get(), in[1], s);
  UG_Tensor* results[2] = {};
  kBody(tape.get(), in, results, h, s);
  UG_Gradient(tape.get(), results, nullptr, 1, in, 2, out, s);
}

void Layer(UG_Context* c, In in, UG_Tensor** out, const Handles& /*h*/, UG_Status* s) {
  UG_Tensor* hidden = UG_Tanh(c, UG_MatMul(c, in[0], in[1], 0, 0, s), s);
  out[0] = UG_Mul(c, UG_Softmax(c, hidden, s), UG_AddV2(c, hidden, in[0], s), s);
  out[1] = hidden;
}

void Cell(UG_Context* c, In in, UG_Tensor** out, const Handles& /*h*/, UG_Status* s) {
  out[0] = out[1] = UG_Sin(c, UG_Mul(c, in[0], in[1], s), s);
}

void ScanCells(UG_Context* c, In in, UG_Tensor** out, const Handles& h, UG_Status* s) {
  UG_Scan(c, h.functions[1], in, 1, in + 1, 1, out, 2, nullptr, s);
}

void Image(UG_Context* c, In in, UG_Tensor** out, const Handles& /*h*/, UG_Status* s) {
  const int64_t ones[] = {1, 1, 1, 1};
  out[0] = UG_Relu(c, UG_Conv2D(c, in[0], in[1], ones, 4, "SAME", nullptr, 0, ones, 4, s), s);
}

void Placed(UG_Context* c, In in, UG_Tensor** out, const Handles& /*h*/, UG_Status* s) {
  const Context one(UG_WithDevice(c, "/cpu:1", s));
  const Context two(UG_WithDevice(c, "/cpu:2", s));
  out[0] = UG_Tanh(one.get(), UG_MatMul(c, in[0], in[1], 0, 0, s), s);
  out[1] = UG_MatMul(two.get(), out[0], in[1], 0, 0, s);
}

using Inputs = std::array<UG_Tensor*, 2>;

Inputs Squares(UG_Context* c, int64_t size, UG_Status* s) {
  return {Wave(c, {size, size}, s), Wave(c, {size, size}, s)};
}

double CallFirst(const Handles& h, UG_Context* c, Inputs in, UG_Status* s) {
  UG_Tensor* out[2];
  UG_Call(c, h.functions[0], in.data(), 2, out, 2, s);
  return Digest(c, UG_AddV2(c, Total(c, out[0], s), Total(c, out[1], s), s), s);
}

template <int64_t kSize>
double CallOnSquares(const Handles& h, UG_Context* c, UG_Status* s) {
  return CallFirst(h, c, Squares(c, kSize, s), s);
}

template <Body kBody>
void DefineFirst(Handles& h, UG_Status* s) {
  Define<kBody>(h, 0, s);
}

void DefineLoop(Handles& h, UG_Status* s) {
  Define<Gradients<ScanCells>>(h, 0, s);
  Define<Cell>(h, 1, s);
}

void Nothing(Handles& /*h*/, UG_Status* /*s*/) {}

double TrainEagerly(const Handles& h, UG_Context* c, UG_Status* s) {
  const Inputs weights = Squares(c, 20, s);
  UG_Tensor *gradients[2] = {}, *state[5], *updated[2], *new_state[5];
  Gradients<Layer>(c, weights.data(), gradients, h, s);
  UG_Optimizer* adam = UG_NewAdam(0.1, s);
  UG_InitOptimizerState(c, adam, weights.data(), 2, state, 5, s);
  UG_ApplyGradients(c, adam, nullptr, weights.data(), gradients, 2, state, 5, updated, new_state,
                    s);
  UG_DeleteOptimizer(adam);
  return Digest(c, UG_AddV2(c, updated[1], gradients[0], s), s);
}

// A step that fails is taken again on the same graph.
void BuildGraph(Handles& h, UG_Status* s) {
  if (h.session != nullptr) return;
  Define<Cell>(h, 1, s);
  if (h.graph == nullptr) h.graph = UG_NewTracingContext("graph", nullptr, s);
  const Context scope(UG_NewScope(h.graph, s));
  UG_Context* g = scope.get();
  const auto named = [&](const char* name, auto make) {
    UG_Tensor* found = UG_FindTensor(g, name, s);
    if (UG_GetCode(s) != UG_NOT_FOUND) return found;
    UG_ResetStatus(s);
    return make(name);
  };
  const int64_t dims[] = {3, -1};
  UG_Tensor* x = named(
      "x", [&](const char* name) { return UG_AddParameter(g, name, UG_FLOAT32, dims, 2, s); });
  UG_Tensor* y = named("y", [&](const char* name) {
    UG_Tensor *in[] = {Wave(g, {3}, s), x}, *out[2];
    ScanCells(g, in, out, h, s);
    return UG_NameTensor(g, out[0], name, s);
  });
  named("dx", [&](const char* name) {
    UG_Tensor* dx = nullptr;
    UG_AddGradients(g, &y, nullptr, 1, &x, 1, &dx, s);
    return UG_NameTensor(g, dx, name, s);
  });
  h.session = UG_NewSession(g, s);
}

double Fetch(UG_Session* session, UG_Context* c, const char* feed, const char* fetch,
             UG_Status* s) {
  UG_Tensor *in = Wave(c, {3, 3}, s), *out = nullptr;
  UG_RunSession(c, session, &feed, &in, 1, &fetch, &out, 1, s);
  return Digest(c, out, s);
}

void Scaled(UG_Context* c, In in, UG_Tensor** out, const Handles& h, UG_Status* s) {
  UG_Tensor* operands[] = {Float(c, 0.7, s), UG_LeakyRelu(c, in[0], 0.25, s)};
  ScanCells(c, operands, out, h, s);
}

void DefineExported(Handles& h, UG_Status* s) {
  Define<Scaled>(h, 0, s);
  Define<Cell>(h, 1, s);
}

template <uint32_t kFlags>
double ExportAndImport(const Handles& h, UG_Context* c, UG_Status* s) {
  UG_Tensor* example = Wave(c, {3, 3}, s);
  UG_Buffer* bytes = UG_ExportFunction(h.functions[0], &example, 1, kFlags, nullptr, s);
  const Context graph(UG_ImportGraph(UG_BufferData(bytes), UG_BufferSize(bytes), s));
  UG_DeleteBuffer(bytes);
  UG_Session* session = UG_NewSession(graph.get(), s);
  const double result = Fetch(session, c, "input_0", "output_1", s);
  UG_DeleteSession(session);
  return result;
}

double SaveAndLoad(const Handles& h, UG_Context* c, UG_Status* s) {
  const char* const names[] = {"a name that is too long to be stored in place", "b"};
  UG_SaveTensors(h.path, names, Squares(c, 20, s).data(), 2, names, names, 2, s);
  UG_TensorFile* file = UG_OpenTensorFile(h.path, s);
  UG_Tensor* loaded = UG_LoadTensor(c, file, names[0], s);
  UG_DeleteTensorFile(file);
  return Digest(c, loaded, s);
}

double SaveAndLoadNpy(const Handles& h, UG_Context* c, UG_Status* s) {
  UG_SaveNpy(h.path, Wave(c, {30, 20}, s), s);
  return Digest(c, UG_LoadNpy(c, h.path, s), s);
}

double Profile(const Handles& h, UG_Context* c, UG_Status* s) {
  UG_RunMetadata* metadata = UG_NewRunMetadata(s);
  const Context timed(UG_WithRunMetadata(c, metadata, s));
  const double result = CallOnSquares<2>(h, timed.get(), s);
  UG_DeleteBuffer(UG_MetadataChromeTrace(metadata, s));
  UG_DeleteBuffer(UG_DescribePartition(metadata, 0, s));
  UG_DeleteRunMetadata(metadata);
  return result;
}

void CellBackward(UG_Context* c, In in, UG_Tensor** out, const Handles& /*h*/, UG_Status* s) {
  UG_Tensor* slope =
      UG_Mul(c, UG_Cos(c, UG_Mul(c, in[0], in[1], s), s), UG_AddV2(c, in[4], in[5], s), s);
  out[0] = UG_Mul(c, slope, in[1], s);
  out[1] = UG_Mul(c, slope, in[0], s);
}

void DefineTransformed(Handles& h, UG_Status* s) {
  Define<Cell>(h, 1, s);
  Define<CellBackward>(h, 2, s);
  auto& f = h.functions;
  if (f[3] == nullptr) f[3] = UG_WithCustomGradient(f[1], f[2], s);
  const int32_t both[] = {0, 1};
  if (f[0] == nullptr) f[0] = UG_NewHvp(f[3], both, 2, s);
}

double CheckAndTransform(const Handles& h, UG_Context* c, UG_Status* s) {
  UG_Tensor *x = Wave(c, {2}, s), *in[] = {x, x, x, x}, *out[2];
  UG_DeleteCheckReport(UG_CheckGradients(c, h.functions[1], in, 2, nullptr, s));
  UG_Call(c, h.functions[0], in, 4, out, 2, s);
  return Digest(c, out[0], s);
}

}  // namespace

const std::vector<Workload>& Workloads() {
  static const std::vector<Workload> all = {
      {"EagerTraining", Nothing, TrainEagerly},
      {"TracedGradient", DefineFirst<Gradients<Layer>>, CallOnSquares<20>},
      {"LoopGradient", DefineLoop,
       [](const Handles& h, UG_Context* c, UG_Status* s) {
         return CallFirst(h, c, {Wave(c, {40}, s), Wave(c, {3, 40}, s)}, s);
       }},
      {"ScalarLoopGradient", DefineLoop,
       [](const Handles& h, UG_Context* c, UG_Status* s) {
         return CallFirst(h, c, {Float(c, 0.5, s), Wave(c, {20}, s)}, s);
       }},
      {"Session", BuildGraph,
       [](const Handles& h, UG_Context* c, UG_Status* s) {
         return Fetch(h.session, c, "x", "dx", s);
       }},
      {"BinaryGraph", DefineExported, ExportAndImport<0>},
      {"TextGraph", DefineExported, ExportAndImport<UG_EXPORT_TEXT>},
      {"Safetensors", Nothing, SaveAndLoad},
      {"Npy", Nothing, SaveAndLoadNpy},
      {"Transforms", DefineTransformed, CheckAndTransform},
      {"Profile", DefineFirst<Layer>, Profile},
      {"WorkerThreads", DefineFirst<Layer>, CallOnSquares<128>, 3},
      {"Convolution", DefineFirst<Gradients<Image>>,
       [](const Handles& h, UG_Context* c, UG_Status* s) {
         return CallFirst(h, c, {Wave(c, {4, 12, 12, 8}, s), Wave(c, {3, 3, 8, 16}, s)}, s);
       },
       3},
      {"Devices", DefineFirst<Placed>, CallOnSquares<20>, 1, 3},
  };
  return all;
}

const Workload& WorkloadNamed(const std::string& name) {
  return *std::find_if(Workloads().begin(), Workloads().end(),
                       [&](const Workload& workload) { return workload.name == name; });
}

Program::~Program() {
  UG_DeleteSession(handles_.session);
  UG_DeleteContext(handles_.graph);
  for (UG_Function* function : handles_.functions) UG_DeleteFunction(function);
  UG_DeleteContext(handles_.eager);
}

void Program::Prepare(UG_Status* s) {
  if (s == nullptr) return Prepare(harness::Owned<UG_Status>(UG_NewStatus()).get());
  if (handles_.eager == nullptr) {
    UG_ContextOptions* options = UG_NewContextOptions(s);
    UG_SetThreadCount(options, workload_.threads, s);
    UG_SetDeviceCount(options, workload_.devices, s);
    handles_.eager = UG_NewEagerContext(options, s);
    UG_DeleteContextOptions(options);
  }
  workload_.prepare(handles_, s);
}

double Program::Run(UG_Status* s) {
  Prepare(s);
  const Context scope(UG_NewScope(handles_.eager, s));
  return workload_.run(handles_, scope.get(), s);
}

double ResultOf(const Workload& workload, const char* path) {
  const harness::Owned<UG_Status> status(UG_NewStatus());
  const double result = Program(workload, path).Run(status.get());
  EXPECT_EQ(UG_GetCode(status.get()), UG_OK) << UG_GetMessage(status.get());
  EXPECT_GT(result, 0);
  return result;
}

bool SucceedsInChild(const std::function<bool()>& check) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

UG_Tensor* Wave(UG_Context* c, std::initializer_list<int64_t> dims, UG_Status* s) {
  int64_t count = 1;
  for (const int64_t dim : dims) count *= dim;
  UG_Tensor* one = Float(c, 1, s);
  UG_Tensor* steps = UG_Range(c, one, Float(c, static_cast<double>(count + 1), s), one, s);
  return UG_Reshape(c, UG_Sin(c, steps, s), dims.begin(), static_cast<int32_t>(dims.size()), s);
}

double Digest(UG_Context* c, UG_Tensor* tensor, UG_Status* s) {
  return UG_ReadScalar(Total(c, UG_Square(c, tensor, s), s), s);
}

}  // namespace ug::test
