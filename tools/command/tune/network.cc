#include "tools/command/tune/network.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace ug::command {

Owned<UG_Function> NewFunction(const char* name, int num_outputs, Body body, UG_Status* status) {
  const UG_Model model = [](UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                            UG_Tensor** outputs, int32_t, void* user, UG_Status* inner_status) {
    const Body& kept = *static_cast<Body*>(user);
    std::ranges::copy(kept(ctx, Tensors(inputs, inputs + num_inputs), inner_status), outputs);
  };
  return Owned<UG_Function>(UG_NewFunction(
      name, model, num_outputs, new Body(std::move(body)),
      [](void* user) { delete static_cast<Body*>(user); }, status));
}

Head::Head(const ModelGraph& graph, const std::string& fetched, UG_Status* status)
    : name(fetched), output(graph.Find(fetched, ModelGraph::kOutput, status)), scores(output) {
  if (UG_DataTypeIsFloat(UG_TensorType(output)) == 0) {
    Fail(status, "'" + name + "' is " + SpecOf(output) +
                     ", and only floats can be trained; choose another tensor with --fetch");
  }
  constexpr std::array kKeepElements = {"Cast",    "ExpandDims", "Identity",
                                        "Reshape", "Squeeze",    "_After"};
  for (UG_Tensor* tensor = output; Ok(status);) {
    const UG_Node* const node = graph.nodes()[graph.ProducerOf(tensor)].get();
    const std::string_view op = UG_NodeOpType(node);
    tensor = UG_NodeInput(node, 0);
    if (op == "Softmax" || op == "Sigmoid") {
      activation = op;
      scores = tensor;
    }
    if (std::ranges::count(kKeepElements, op) == 0) break;
  }
}

Network::Network(const ModelGraph& graph, const Inputs& inputs, const Head& head,
                 const std::vector<std::string>& weights, UG_Status* status)
    : inputs_(inputs) {
  Tensors fed = inputs.batched();
  fed.insert(fed.end(), inputs.constants().tensors.begin(), inputs.constants().tensors.end());
  for (const std::string& name : weights) fed.push_back(graph.FindIfAny(name));
  function_ = graph.Extract(fed, {head.output, head.scores}, status);
  if (inputs.fixed_rows() == 0) return;
  std::vector<int32_t> batched(inputs.batched().size());
  std::iota(batched.begin(), batched.end(), 0);
  function_.reset(UG_NewVmap(function_.get(), batched.data(), Count(batched), status));
}

Prediction Network::Run(UG_Context* ctx, const Tensors& batch, const Tensors& weights,
                        UG_Status* status) const {
  Tensors arguments = batch;
  if (const int64_t group = inputs_.fixed_rows(); group > 0 && Ok(status)) {
    for (UG_Tensor*& rows : arguments) {
      Sizes shape = SizesOf(rows);
      const int64_t count = std::exchange(shape[0], group);
      rows = AsRows(ctx, rows, count / group, shape, status);
    }
  }
  const Tensors& constants = inputs_.constants().values;
  arguments.insert(arguments.end(), constants.begin(), constants.end());
  arguments.insert(arguments.end(), weights.begin(), weights.end());
  UG_Tensor* results[2];
  UG_Call(ctx, function_.get(), arguments.data(), Count(arguments), results, 2, status);
  return {results[0], results[1]};
}

}  // namespace ug::command
