#include "tests/support/graph_fixture.h"

#include <bit>

namespace ug::test {
namespace {

void InferProbe(UG_Inference* inference, const UG_Op* /*op*/, int32_t /*num_inputs*/,
                void* /*user*/, UG_Status* status) {
  UG_InferOutputLike(inference, 0, 0, status);
}

void RunProbe(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t /*num_inputs*/,
              UG_Tensor** outputs, int32_t /*num_outputs*/, void* /*user*/, UG_Status* status) {
  const auto address = static_cast<intptr_t>(UG_GetAttrInt(op, "visit", status));
  (*std::bit_cast<const Visit*>(address))(ctx, status);
  outputs[0] = inputs[0];
}

void ProbeGradient(UG_Context* /*ctx*/, const UG_Op* /*op*/, UG_Tensor* const* /*inputs*/,
                   const int32_t* /*wanted*/, int32_t /*num_inputs*/, UG_Tensor* const* /*outputs*/,
                   UG_Tensor* const* upstreams, int32_t /*num_outputs*/, UG_Tensor** gradients,
                   void* /*user*/, UG_Status* /*status*/) {
  gradients[0] = upstreams[0];
}

UG_Code RegisterProbe(UG_Status* status) {
  UG_OpDefinition* definition = UG_NewOpDefinition("Probe", 1, 1, nullptr, nullptr, status);
  UG_DeclareRequiredAttr(definition, "visit", UG_ATTR_INT, status);
  UG_SetOpStateful(definition, 1, status);
  UG_SetShapeRule(definition, InferProbe, status);
  UG_SetKernel(definition, RunProbe, status);
  UG_SetGradientRule(definition, ProbeGradient, status);
  const UG_Code code = UG_RegisterOp(definition, status);
  UG_DeleteOpDefinition(definition);
  return code;
}

}  // namespace

Tensors RunSession(UG_Context* ctx, const Session& session, const Feeds& feeds,
                   const Names& fetches, UG_Status* status) {
  std::vector<const char*> feed_names;
  std::vector<const char*> fetch_names;
  Tensors values;
  for (const auto& feed : feeds) {
    feed_names.push_back(feed.first.c_str());
    values.push_back(feed.second);
  }
  for (const std::string& name : fetches) fetch_names.push_back(name.c_str());
  Tensors outputs(fetches.size());
  UG_RunSession(ctx, session.get(), feed_names.data(), values.data(), values.size(),
                fetch_names.data(), outputs.data(), outputs.size(), status);
  return outputs;
}

Tensors While(UG_Context* ctx, const Model& condition, const Model& body, const Tensors& variables,
              UG_Status* status, const UG_LoopOptions* options) {
  const int count = static_cast<int>(variables.size());
  Tensors outputs(count);
  UG_While(ctx, harness::NewFunction("condition", 1, condition, status).get(),
           harness::NewFunction("body", count, body, status).get(), variables.data(), count,
           outputs.data(), options, status);
  return outputs;
}

Tensors If(UG_Context* ctx, UG_Tensor* condition, const Model& then_branch,
           const Model& else_branch, const Tensors& inputs, int num_outputs, UG_Status* status) {
  Tensors outputs(num_outputs);
  UG_If(ctx, condition, harness::NewFunction("then", num_outputs, then_branch, status).get(),
        harness::NewFunction("else", num_outputs, else_branch, status).get(), inputs.data(),
        inputs.size(), outputs.data(), num_outputs, status);
  return outputs;
}

Tensors OnDevice(UG_Context* ctx, int device, const Model& model, const Tensors& inputs,
                 UG_Status* status) {
  if (device < 0) return model(ctx, inputs, status);
  const std::string name = "/cpu:" + std::to_string(device);
  return model(Owned<UG_Context>(UG_WithDevice(ctx, name.c_str(), status)).get(), inputs, status);
}

UG_Tensor* Probe(UG_Context* ctx, UG_Tensor* x, const Visit& visit, UG_Status* status) {
  [[maybe_unused]] static const UG_Code registered = RegisterProbe(nullptr);
  const Owned<UG_Op> op(UG_NewOp("Probe", status));
  UG_SetAttrInt(op.get(), "visit", std::bit_cast<intptr_t>(&visit), status);
  UG_Tensor* output = nullptr;
  UG_Execute(ctx, op.get(), &x, 1, &output, 1, status);
  return output;
}

GraphTest::GraphTest()
    : graph(Own(UG_NewScope(Own(UG_NewTracingContext("graph", nullptr, status)), status))) {}

UG_Tensor* GraphTest::Placeholder(const char* name, const Sizes& shape, UG_DataType dtype) {
  return UG_AddParameter(graph, name, dtype, shape.data(), shape.size(), status);
}

std::string GraphTest::NameOf(const UG_Tensor* tensor) {
  return Contents(UG_TensorName(graph, tensor, status));
}

Tensors GraphTest::Gradients(const Tensors& ys, const Tensors& xs, UG_Context* over_graph) {
  Tensors gradients(xs.size());
  UG_AddGradients(over_graph != nullptr ? over_graph : graph, ys.data(), nullptr, ys.size(),
                  xs.data(), xs.size(), gradients.data(), status);
  return gradients;
}

Session GraphTest::NewSession() { return {UG_NewSession(graph, status), UG_DeleteSession}; }

Tensors GraphTest::Fetch(const Feeds& feeds, const Tensors& fetches, UG_Context* context) {
  Names names;
  for (const UG_Tensor* fetch : fetches) names.push_back(NameOf(fetch));
  return RunSession(context != nullptr ? context : ctx, NewSession(), feeds, names, status);
}

UG_Context* GraphTest::NewDevices(int count, bool optimize) {
  UG_ContextOptions* options = UG_NewContextOptions(status);
  UG_SetDeviceCount(options, count, status);
  UG_SetOptimization(options, optimize, status);
  UG_Context* devices = Own(UG_NewEagerContext(options, status));
  UG_DeleteContextOptions(options);
  return Own(UG_NewScope(devices, status));
}

}  // namespace ug::test
