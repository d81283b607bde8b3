// Exports whole programs for other compilers to try. FOLDER/NAME.mlir is the text, NAME.inputN.npy
// are inputs for it, and NAME.outputN.npy is what the library's own kernels make of them.

#include <fstream>
#include <iostream>
#include <map>

#include "benchmarks/workloads.h"
#include "tests/harness/graphs.h"
#include "unigrad/unigrad.h"

namespace ug::test {
namespace {

using bench::WithGradients;
using harness::Model;
using harness::NewFunction;
using harness::Owned;
using harness::Tensors;

// Of images and a filter. The strides give the gradients dilated operands.
Tensors Convolution(UG_Context* c, const Tensors& in, UG_Status* s) {
  const int64_t strides[] = {1, 2, 2, 1}, axes[] = {0, 1, 2, 3};
  UG_Tensor* const y = UG_Conv2D(c, in[0], in[1], strides, 4, "SAME", nullptr, 0, nullptr, 0, s);
  return {UG_Sum(c, UG_Tanh(c, y, s), axes, 4, 0, s)};
}

// The models below take two float32 vectors, x and w, and return a scalar.

UG_Tensor* Total(UG_Context* c, UG_Tensor* vector, UG_Status* s) {
  const int64_t axis = 0;
  return UG_Sum(c, vector, &axis, 1, 0, s);
}

// x grows until it is large, which takes fewer trips than the limit.
Tensors Loop(UG_Context* ctx, const Tensors& in, UG_Status* status) {
  const auto small = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_Less(c, Total(c, v[0], s), UG_NewScalar(c, UG_FLOAT32, 20, s), s)};
  };
  const auto grow = [&](UG_Context* c, const Tensors& v, UG_Status* s) {
    return Tensors{UG_AddV2(c, v[0], UG_Sigmoid(c, UG_Mul(c, v[0], in[1], s), s), s)};
  };
  UG_LoopOptions* options = UG_NewLoopOptions(status);
  UG_SetMaxTrips(options, 50, status);
  UG_Tensor* x = nullptr;
  UG_While(ctx, NewFunction("small", 1, small, status).get(),
           NewFunction("grow", 1, grow, status).get(), in.data(), 1, &x, options, status);
  UG_DeleteLoopOptions(options);
  return {Total(ctx, x, status)};
}

Tensors Branch(UG_Context* ctx, const Tensors& in, UG_Status* status) {
  UG_Tensor* const less =
      UG_Less(ctx, Total(ctx, in[1], status), Total(ctx, in[0], status), status);
  UG_Tensor* y = nullptr;
  UG_If(ctx, less, NewFunction("then", 1, harness::OpModel("Mul", {}), status).get(),
        NewFunction("else", 1, harness::OpModel("RealDiv", {}), status).get(), in.data(), 2, &y, 1,
        status);
  return {Total(ctx, UG_Sin(ctx, y, status), status)};
}

Tensors Scan(UG_Context* ctx, const Tensors& in, UG_Status* status) {
  const auto step = [](UG_Context* c, const Tensors& v, UG_Status* s) {
    UG_Tensor* const next = UG_Tanh(c, UG_AddV2(c, UG_Mul(c, v[0], v[1], s), v[0], s), s);
    return Tensors{next, Total(c, next, s)};
  };
  Tensors out(2);
  UG_Scan(ctx, NewFunction("step", 2, step, status).get(), &in[0], 1, &in[1], 1, out.data(), 2,
          nullptr, status);
  return {Total(ctx, out[1], status)};
}

// The square of the norm of the gradient for x.
Model Steepness(const Model& loss) {
  return [loss](UG_Context* c, const Tensors& in, UG_Status* s) {
    return Tensors{Total(c, UG_Square(c, WithGradients(loss, 1)(c, in, s)[1], s), s)};
  };
}

// Takes x, w and the optimizer's state, and returns them after a step.
Model Step(const UG_Optimizer* optimizer) {
  return [optimizer](UG_Context* c, const Tensors& in, UG_Status* s) {
    const Tensors gradients = WithGradients(Scan, 2)(c, in, s);
    Tensors out(in.size());
    UG_ApplyGradients(c, optimizer, nullptr, in.data(), &gradients[1], 2, &in[2], in.size() - 2,
                      out.data(), &out[2], s);
    return out;
  };
}

void Save(const std::string& prefix, const Tensors& tensors, UG_Status* s) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    UG_SaveNpy((prefix + std::to_string(i) + ".npy").c_str(), tensors[i], s);
  }
}

void ExportAll(const std::string& folder, UG_Status* s) {
  const Owned<UG_Context> eager(UG_NewEagerContext(nullptr, s));
  const Owned<UG_Context> scope(UG_NewScope(eager.get(), s));
  const auto write = [&](const std::string& name, const Model& model, const Tensors& inputs,
                         int num_outputs) {
    const Owned<UG_Function> function = NewFunction(name.c_str(), num_outputs, model, s);
    const std::string prefix = folder + "/" + name;
    std::ofstream(prefix + ".mlir")
        << harness::Contents(UG_ExportStableHlo(function.get(), inputs.data(), inputs.size(), s));
    Save(prefix + ".input", inputs, s);
    Save(prefix + ".output", harness::Call(scope.get(), function.get(), inputs, s), s);
  };

  using Kind = bench::Input::Kind;
  std::vector<bench::Workload> workloads = bench::Workloads();
  workloads.push_back({.name = "convolution",
                       .parameters = {{Kind::kNormal, {2, 9, 8, 4}}, {Kind::kWeight, {3, 3, 4, 8}}},
                       .loss = Convolution});
  for (const bench::Workload& workload : workloads) {
    const auto count = static_cast<int>(workload.parameters.size());
    write(workload.name, WithGradients(workload.loss, count),
          bench::NewInputs(scope.get(), workload, UG_FLOAT32, s), 1 + count);
  }

  Tensors inputs = {harness::NewTensor(scope.get(), {UG_FLOAT32, {4}, {0.5, -0.25, 1, 2}}, s),
                    harness::NewTensor(scope.get(), {UG_FLOAT32, {4}, {0.3, 0.7, -0.2, 0.1}}, s)};
  const std::map<std::string, Model> losses = {{"loop", Loop}, {"branch", Branch}, {"scan", Scan}};
  for (const auto& [name, loss] : losses) {
    write(name, WithGradients(loss, 2), inputs, 3);
    write(name + "_second", WithGradients(Steepness(loss), 2), inputs, 3);
  }

  UG_Optimizer* adam = UG_NewAdam(0.1, s);
  const int state_size = UG_OptimizerStateSize(adam, 2);
  inputs.resize(2 + state_size);
  UG_InitOptimizerState(scope.get(), adam, inputs.data(), 2, &inputs[2], state_size, s);
  write("adam_step", Step(adam), inputs, 2 + state_size);
  UG_DeleteOptimizer(adam);
}

}  // namespace
}  // namespace ug::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: unigrad_exports FOLDER\n";
    return 2;
  }
  const ug::harness::Owned<UG_Status> status(UG_NewStatus());
  ug::test::ExportAll(argv[1], status.get());
  if (UG_GetCode(status.get()) == UG_OK) return 0;
  std::cerr << UG_GetMessage(status.get()) << "\n";
  return 1;
}
