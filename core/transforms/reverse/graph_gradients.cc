#include "core/transforms/reverse/graph_gradients.h"

#include <algorithm>

#include "core/context/complex.h"
#include "core/context/registry.h"
#include "core/graph/replay.h"
#include "core/transforms/reverse/tape.h"

namespace ug {
namespace {

StatusOr<ValueIds> ResolveAll(GraphBuilder& builder, Inputs tensors) {
  ValueIds ids;
  for (Tensor* tensor : tensors) {
    UG_ASSIGN_OR_RETURN(ids.emplace_back(), builder.Resolve(*tensor, "UG_AddGradients"));
  }
  return ids;
}

// Stands between the tape and the builder, and lets what the tape runs take a node's place.
class Editor final : public Wrapper {
 public:
  explicit Editor(GraphBuilder& builder)
      : Wrapper(builder), builder_(builder), graph_(builder.graph()) {}

  // The next op of the same type as node `n` replaces it.
  void ExpectTwin(int n) { original_ = n; }

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (original_ < 0 || &op.def() != &graph_.nodes[original_].op.def()) {
      return builder_.Execute(op, inputs, outputs);
    }
    const int n = std::exchange(original_, -1);
    InferredOutputs inferred;
    UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
    // All that may fail comes before the node changes. The builder has the inputs by then.
    UG_RETURN_IF_ERROR(ResolveAll(builder_, inputs).status());
    ValueIds ids = graph_.nodes[n].outputs;
    Outputs added;
    while (ids.size() < inferred.size()) {
      const int id = static_cast<int>(graph_.values.size() + added.size());
      added.push_back(
          Tensor::Traced(inferred[ids.size()].spec, Ref<const Trace>(trace()), id, nullptr, false));
      ids.push_back(id);
    }
    for (const int id : ids) {
      outputs.push_back(id < graph_.values.size() ? graph_.values[id]
                                                  : added[id - graph_.values.size()]);
    }
    graph_.ReserveValues(added.size());
    UG_RETURN_IF_ERROR(Replace(n, op, inputs));
    for (TensorRef& value : added) graph_.AddValue(std::move(value), n);
    graph_.nodes[n].outputs = std::move(ids);
    return OkStatus();
  }

  // Node `n` keeps its name, device and values.
  Status Replace(int n, Op op, Inputs inputs) {
    UG_ASSIGN_OR_RETURN(ValueIds ids, ResolveAll(builder_, inputs));
    Node& node = graph_.nodes[n];
    op.set_name(std::string(node.op.name()));
    op.set_device(node.op.device());
    node.op = std::move(op);
    node.inputs = std::move(ids);
    return OkStatus();
  }

 private:
  GraphBuilder& builder_;
  Graph& graph_;
  int original_ = -1;
};

// Puts node `n` on the tape. One that the tape would have run as something else is run again.
Status RecordNode(Editor& editor, Tape& tape, const Graph& graph, int n) {
  const Op op = graph.nodes[n].op;
  const TensorPointers inputs = graph.Tensors(graph.nodes[n].inputs);
  const TensorPointers outputs = graph.Tensors(graph.nodes[n].outputs);
  if (!tape.Records(op, inputs)) return OkStatus();
  const OpDef& def = op.def();
  if (!def.record && (def.gradient || !def.expand) && !Tape::Widens(op, inputs)) {
    tape.Record(op, inputs, outputs);
    return OkStatus();
  }
  Outputs again;
  editor.ExpectTwin(def.record ? n : -1);
  UG_RETURN_IF_ERROR(tape.Execute(op, inputs, again));
  editor.ExpectTwin(-1);
  if (std::ranges::equal(Borrow(again), outputs)) return OkStatus();

  // A composite stays beside its expansion, and the executor merges the two, unless it has effects.
  if (IsStateful(op)) UG_RETURN_IF_ERROR(editor.Replace(n, Op(Def<"IdentityN">()), Borrow(again)));
  for (int i = 0; i < outputs.size(); ++i) {
    if (tape.Tracks(*again[i])) tape.Record(Op(Def<"Identity">()), {again[i].get()}, {outputs[i]});
  }
  return OkStatus();
}

void UpdateProducers(Graph& graph, int begin, int end) {
  for (int n = begin; n < end; ++n) {
    for (const int id : graph.nodes[n].outputs) graph.producers[id] = n;
  }
}

// Arranges the nodes in `order`, then any others, but each after those that it reads.
void Reorder(Graph& graph, const std::vector<int>& order) {
  std::vector<Node> nodes;
  nodes.reserve(graph.nodes.size());
  std::vector<bool> moved(graph.nodes.size());
  const auto move = [&](const auto& self, int n) -> void {
    if (moved[n]) return;
    moved[n] = true;
    for (const int id : graph.nodes[n].inputs) self(self, graph.producers[id]);
    nodes.push_back(std::move(graph.nodes[n]));
  };
  for (const int n : order) move(move, n);
  for (int n = 0; n < moved.size(); ++n) move(move, n);
  graph.nodes = std::move(nodes);
  UpdateProducers(graph, 0, static_cast<int>(graph.nodes.size()));
}

// Puts each node after those that it reads. Slower than Reorder, but it needs no memory.
void SortInPlace(Graph& graph) {
  for (int n = 0; n < graph.nodes.size();) {
    int last = n;
    for (const int id : graph.nodes[n].inputs) last = std::max(last, graph.producers[id]);
    const auto nodes = graph.nodes.begin();
    std::rotate(nodes + n, nodes + last, nodes + last + 1);
    UpdateProducers(graph, n, last + 1);
    if (last == n) ++n;
  }
}

// Records the nodes that `ys` need, and watches each of `xs` from where it is produced.
Status RecordGraph(Editor& editor, Tape& tape, Graph& graph, const ValueIds& ys,
                   const ValueIds& xs) {
  const std::vector<bool> needed = NeededNodes(graph, {}, ys, false);
  std::vector<bool> is_x(graph.values.size());
  for (const int x : xs) is_x[x] = true;
  std::vector<int> order;  // What is added for a node goes just in front of it.
  const auto record = [&](int n) -> Status {
    const ValueIds outputs = graph.nodes[n].outputs;
    int added = static_cast<int>(graph.nodes.size());
    if (needed[n]) UG_RETURN_IF_ERROR(RecordNode(editor, tape, graph, n));
    while (added < graph.nodes.size()) order.push_back(added++);
    order.push_back(n);
    for (const int id : outputs) {
      if (is_x[id]) UG_RETURN_IF_ERROR(tape.Watch(*graph.values[id]));
    }
    return OkStatus();
  };
  Status status;
  try {
    for (int n = 0; n < needed.size() && status.ok(); ++n) status = record(n);
    Reorder(graph, order);
  } catch (...) {
    SortInPlace(graph);
    throw;
  }
  return status;
}

}  // namespace

Status AddGradients(GraphBuilder& builder, Context& into, Inputs ys, Inputs seeds, Inputs xs,
                    Outputs& gradients, int device) {
  UG_RETURN_IF_ERROR(builder.RequireOpen("UG_AddGradients"));
  UG_ASSIGN_OR_RETURN(const ValueIds y_ids, ResolveAll(builder, ys));
  UG_ASSIGN_OR_RETURN(const ValueIds x_ids, ResolveAll(builder, xs));
  Graph& graph = builder.graph();
  const auto editor = New<Editor>(builder);
  const auto tape = New<Tape>(*editor);
  UG_RETURN_IF_ERROR(RecordGraph(*editor, *tape, graph, y_ids, x_ids));
  const Ref<Context> placed = WithDevice(into, device);
  Emitter e(*placed);
  const auto conjugate = [&](Outputs& tensors) {
    for (TensorRef& tensor : tensors) {
      if (builder.conjugates_gradients()) tensor = Conjugate({e, tensor}).ref();
    }
    return e.status();
  };
  Outputs cotangents(seeds.begin(), seeds.end());
  UG_RETURN_IF_ERROR(conjugate(cotangents));
  UG_RETURN_IF_ERROR(tape->Gradient(into, graph.Tensors(y_ids), Borrow(cotangents),
                                    graph.Tensors(x_ids), gradients, device));
  return conjugate(gradients);
}

}  // namespace ug
