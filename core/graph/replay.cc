#include "core/graph/replay.h"

#include <algorithm>

#include "core/tensor/donation.h"

namespace ug {

Status Replay(const Graph& graph, Context& context, Outputs arguments, Outputs& results) {
  const auto execute = [&](const Node& node, Inputs inputs, Outputs& outputs) {
    return context.Execute(node.op, inputs, outputs);
  };
  return Replay(graph, execute, std::move(arguments), results);
}

Status Replay(const Graph& graph, NodeRewrite rewrite, Outputs arguments, Outputs& results) {
  std::vector<int> uses = CountUses(graph);
  std::vector<TensorRef> values(graph.values.size());
  for (int i = 0; i < arguments.size(); ++i) values[graph.parameters[i]] = std::move(arguments[i]);
  for (const Node& node : graph.nodes) {
    if (node.op.Is(OpKind::kParameter)) continue;
    if (node.op.Is(OpKind::kConstant) && node.op.name().empty()) {
      const Tensor& value = *graph.constant(node.outputs[0]);
      values[node.outputs[0]] =
          value.literal() ? TensorRef(const_cast<Tensor*>(&value)) : Tensor::AsLiteral(value);
      continue;
    }
    Outputs outputs;
    {
      TensorPointers inputs;
      Donation donation;
      for (const int id : node.inputs) {
        inputs.push_back(values[id].get());
        if (uses[id] == 1) donation.Offer(inputs.back());
      }
      UG_RETURN_IF_ERROR(rewrite(node, inputs, outputs));
    }
    for (const int id : node.inputs) {
      if (--uses[id] == 0) values[id] = nullptr;
    }
    for (int i = 0; i < outputs.size() && i < node.outputs.size(); ++i) {
      if (uses[node.outputs[i]] > 0) values[node.outputs[i]] = std::move(outputs[i]);
    }
  }
  for (const int id : graph.results) results.push_back(id == kNoValue ? nullptr : values[id]);
  return OkStatus();
}

Outputs TakeArguments(Inputs inputs) {
  Outputs arguments;
  for (Tensor* input : inputs) {
    TensorRef stolen = input->donated() ? input->Steal() : nullptr;
    arguments.push_back(stolen ? std::move(stolen) : TensorRef(input));
  }
  return arguments;
}

std::vector<bool> NeededNodes(const Graph& graph, absl::Span<const int> feeds,
                              absl::Span<const int> fetches, bool keep_stateful) {
  std::vector<bool> fed(graph.values.size());
  for (const int feed : feeds) fed[feed] = true;
  std::vector<bool> needed(graph.nodes.size());
  const auto need = [&](int value) {
    if (value != kNoValue && !fed[value]) needed[graph.producers[value]] = true;
  };
  std::ranges::for_each(fetches, need);
  for (int n = static_cast<int>(graph.nodes.size()) - 1; n >= 0; --n) {
    if (keep_stateful && IsStateful(graph.nodes[n].op)) needed[n] = true;
    if (needed[n]) std::ranges::for_each(graph.nodes[n].inputs, need);
  }
  return needed;
}

}  // namespace ug
