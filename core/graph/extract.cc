#include "core/graph/extract.h"

#include "core/graph/assumed_feeds.h"
#include "core/graph/builder.h"
#include "core/graph/lookup.h"
#include "core/graph/replay.h"
#include "core/graph/unsupported.h"

namespace ug {
namespace {

// A node with several outputs may still run for the others, and so keeps its name for itself.
std::string ParameterName(const Graph& graph, int feed) {
  const Node& node = graph.producer(feed);
  std::string name(node.op.name());
  if (name.empty() || node.outputs.size() == 1) return name;
  return Message(name, "/output_", OutputIndex(graph, feed));
}

std::vector<bool> SelectedNodes(const Graph& graph, const Selection& selection) {
  std::vector<int> wanted = selection.fetches;
  for (const int n : selection.targets) {
    const Node& node = graph.nodes[n];
    wanted.insert(wanted.end(), node.outputs.begin(), node.outputs.end());
    if (node.outputs.empty()) wanted.insert(wanted.end(), node.inputs.begin(), node.inputs.end());
  }
  std::vector<bool> needed = NeededNodes(graph, selection.feeds, wanted, false);
  for (const int n : selection.targets) needed[n] = needed[n] || graph.nodes[n].outputs.empty();
  return needed;
}

}  // namespace

StatusOr<Closure> Extract(const std::string& user, const Graph& graph, const Selection& selection,
                          Evaluator& evaluator) {
  const auto builder = New<GraphBuilder>(graph.name, evaluator);
  if (!graph.nodes.empty() && !graph.nodes[0].op.name().empty()) builder->NameNodes();
  std::vector<TensorRef> values(graph.values.size());
  for (const int feed : selection.feeds) {
    if (values[feed]) return InvalidArgument(user, ": '", ValueName(graph, feed), "' is fed twice");
    values[feed] = builder->AddParameter(graph.spec(feed), ParameterName(graph, feed));
  }
  const std::vector<bool> needed = SelectedNodes(graph, selection);
  UG_RETURN_IF_ERROR(RefuseUnsupported(FindUnsupported(graph, needed)));
  if (selection.assumptions != nullptr) {
    UG_RETURN_IF_ERROR(
        RefuseAssumedFeeds(user, graph, *selection.assumptions, selection.feeds, needed));
  }
  for (int n = 0; n < graph.nodes.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (!needed[n]) continue;
    Outputs outputs;
    if (!node.op.Is(OpKind::kParameter)) {
      TensorPointers inputs;
      for (const int id : node.inputs) inputs.push_back(values[id].get());
      UG_RETURN_IF_ERROR(builder->Execute(node.op, inputs, outputs));
    } else if (const Tensor* captured = graph.values[node.outputs[0]]->value()) {
      outputs.emplace_back(const_cast<Tensor*>(captured));
    } else {
      return InvalidArgument(user, ": placeholder '", std::string(node.op.name()), "' (",
                             graph.spec(node.outputs[0]), ") is needed but not fed");
    }
    for (int i = 0; i < node.outputs.size(); ++i) {
      if (!values[node.outputs[i]]) values[node.outputs[i]] = std::move(outputs[i]);
    }
  }
  TensorPointers results;
  for (const int id : selection.fetches) {
    results.push_back(id == kNoValue ? nullptr : values[id].get());
  }
  return builder->Finish(results);
}

}  // namespace ug
