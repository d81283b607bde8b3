#include "backends/cpu/compiler/passes/patterns.h"

#include <algorithm>

#include "core/graph/replay.h"

namespace ug {

Patterns::Patterns(const Graph& graph)
    : graph_(graph),
      available_(NeededNodes(graph, {}, graph.results, true)),
      uses_(graph.values.size()),
      readers_(graph.values.size()) {
  for (const Node& node : graph.nodes) {
    if (!available_[IndexOf(node)]) continue;
    for (const int id : node.inputs) {
      ++uses_[id];
      readers_[id] = &node;
    }
  }
  for (const int id : graph.results) {
    if (id != kNoValue) ++uses_[id];
  }
}

std::vector<const Node*> Patterns::Find(std::initializer_list<Name> types) const {
  const auto is_empty = [&](int id) { return graph_.spec(id).shape.size() == 0; };
  std::vector<const Node*> found;
  for (const Node& node : graph_.nodes) {
    if (std::ranges::any_of(types, [&](Name type) { return node.op.Is(type); }) &&
        available_[IndexOf(node)] && IsStatic(graph_, node) &&
        IsFloat(graph_.spec(node.outputs[0]).dtype) && !is_empty(node.outputs[0]) &&
        std::ranges::none_of(node.inputs, is_empty)) {
      found.push_back(&node);
    }
  }
  return found;
}

const Node* Patterns::Next(const Node& node) const {
  const Node* reader = Uses(node.outputs[0]) == 1 ? readers_[node.outputs[0]] : nullptr;
  return reader != nullptr && !IsTaken(*reader) && IsStatic(graph_, *reader) ? reader : nullptr;
}

void Patterns::Replace(const Node& first, const Node& last, Ref<const Step> step, ValueIds inputs) {
  for (const Node* node = &first; node != &last;) {
    node = Next(*node);
    available_[IndexOf(*node)] = false;
  }
  replacements_[&last] = {std::move(step), std::move(inputs)};
}

StatusOr<GraphRef> Patterns::Finish(Evaluator& evaluator) const {
  if (replacements_.empty()) return GraphRef(&graph_);
  std::vector<TensorRef> values(graph_.values.size());
  const auto replace = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) {
    for (int i = 0; i < inputs.size(); ++i) values[node.inputs[i]] = TensorRef(inputs[i]);
    const auto found = replacements_.find(&node);
    if (found == replacements_.end()) return builder.Execute(node.op, inputs, outputs);
    TensorPointers operands;
    for (const int id : found->second.inputs) operands.push_back(values[id].get());
    return EmitStep(builder, found->second.step, operands, outputs);
  };
  return Rewrite(graph_, evaluator, replace);
}

int AddendTo(const Graph& graph, int value, int base, const SliceView& view) {
  const Node& sum = graph.producer(value);
  if (!sum.op.Is("AddV2") || !IsStatic(graph, sum)) return kNoValue;
  for (const int i : {0, 1}) {
    const Node& slice = graph.producer(sum.inputs[i]);
    if (!slice.op.Is("StridedSlice") || slice.inputs[0] != base ||
        graph.spec(sum.inputs[i]).shape != view.shape) {
      continue;
    }
    const std::optional<Layout> layout = StaticLayout(graph, slice);
    if (layout && layout->offset == view.offset && layout->strides == view.strides) {
      return sum.inputs[1 - i];
    }
  }
  return kNoValue;
}

}  // namespace ug
