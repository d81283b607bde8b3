#include "core/graph/builder.h"

#include <algorithm>

#include "core/base/limits.h"
#include "core/context/expr.h"
#include "core/graph/known_values.h"

namespace ug {
namespace {

// What the subgraphs of one op add to the graph around them.
struct Nested {
  explicit Nested(const Op& op) {
    for (const Graph* inner : Subgraphs(op)) {
      depth = std::max(depth, inner->nesting + 1);
      nodes += static_cast<int64_t>(inner->nodes.size()) + inner->nested_nodes;
    }
  }

  int depth = 0;
  int64_t nodes = 0;
};

}  // namespace

GraphBuilder::GraphBuilder(std::string name, Context& outer)
    : trace_(New<Trace>(name, Ref<const Trace>(outer.trace()))),
      evaluator_(&outer.evaluator()),
      graph_(New<Graph>(std::move(name))) {}

Status GraphBuilder::RequireOpen(const std::string& user) const {
  if (!trace_->open) {
    return absl::FailedPreconditionError(
        Message(user, ": the trace of '", trace_->name, "' has ended"));
  }
  return OkStatus();
}

Status GraphBuilder::RequireRoom(const Op& op, size_t num_outputs) const {
  const Nested nested(op);
  if (nested.depth > kMaxNesting) {
    return absl::ResourceExhaustedError(Message(op.type(), ": loops and branches in '",
                                                trace_->name, "' nest more than ", kMaxNesting,
                                                " deep"));
  }
  // A node with many outputs takes as much room as many nodes.
  if (std::max(graph_->nodes.size() + 1, graph_->values.size() + num_outputs) +
          graph_->nested_nodes + nested.nodes >
      kMaxGraphNodes) {
    return absl::ResourceExhaustedError(Message(op.type(), ": the graph of '", trace_->name,
                                                "' would have more than ", kMaxGraphNodes,
                                                " nodes"));
  }
  return OkStatus();
}

Status GraphBuilder::Execute(const Op& op, Inputs inputs, Outputs& outputs) {
  UG_RETURN_IF_ERROR(RequireOpen(op.type()));
  UG_RETURN_IF_ERROR(evaluator_->Poll());
  if (!op.def().infer) return Expand(*this, op, inputs, outputs);
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
  ValueIds ids;
  for (Tensor* input : inputs) {
    UG_ASSIGN_OR_RETURN(const int id, Resolve(*input, op.type()));
    ids.push_back(id);
  }
  UG_RETURN_IF_ERROR(RequireRoom(op, inferred.size()));
  ComputeKnownValues(*evaluator_, op, inputs, inferred);
  AddNode(op, std::move(ids), inferred);
  for (const int id : graph_->nodes.back().outputs) outputs.push_back(graph_->values[id]);
  return OkStatus();
}

void GraphBuilder::AddNode(Op op, ValueIds inputs, InferredOutputs& inferred) {
  Graph& graph = *graph_;
  ValueIds outputs;
  Outputs values;
  for (InferredOutput& output : inferred) {
    outputs.push_back(static_cast<int>(graph.values.size() + values.size()));
    values.push_back(Tensor::Traced(output.spec, trace_, outputs.back(), std::move(output.value),
                                    output.partly));
  }
  ReserveMore(graph.nodes);
  graph.ReserveValues(values.size());
  if (names_nodes_) NameUniquely(op);

  const Nested nested(op);
  graph.nesting = std::max(graph.nesting, nested.depth);
  graph.nested_nodes += nested.nodes;
  graph.stateful = graph.stateful || IsStateful(op);
  for (TensorRef& value : values)
    graph.AddValue(std::move(value), static_cast<int>(graph.nodes.size()));
  graph.nodes.push_back({std::move(op), std::move(inputs), std::move(outputs)});
}

void GraphBuilder::NameNodes() {
  names_nodes_ = true;
  std::vector<Op*> others;
  for (Node& node : graph_->nodes) {
    const std::string name(node.op.name());
    if (name.empty() || name.ends_with('/') || !name_counts_.try_emplace(name, 0).second) {
      others.push_back(&node.op);
    }
  }
  for (Op* op : others) NameUniquely(*op);
}

void GraphBuilder::NameUniquely(Op& op) {
  std::string base(op.name());
  if (base.empty() || base.ends_with('/')) base += op.type().substr(op.type().starts_with('_'));
  std::string name = base;
  while (name_counts_.contains(name)) name = Message(base, "_", ++name_counts_[base]);
  op.set_name(name);
  name_counts_.try_emplace(std::move(name));
}

int GraphBuilder::AddPlaceholder(const TensorSpec& spec, std::string name, const Tensor* known) {
  Op op(Def<"Placeholder">());
  if (!name.empty()) op.set_name(std::move(name));
  InferredOutputs inferred = {{spec, TensorRef(const_cast<Tensor*>(known))}};
  AddNode(std::move(op), {}, inferred);
  return graph_->nodes.back().outputs[0];
}

TensorRef GraphBuilder::AddParameter(const TensorSpec& spec, std::string name,
                                     const Tensor* known) {
  ReserveMore(graph_->parameters);
  graph_->parameters.push_back(AddPlaceholder(spec, std::move(name), known));
  return graph_->values.back();
}

StatusOr<int> GraphBuilder::Resolve(Tensor& tensor, const std::string& user) {
  const Trace* owner = tensor.trace();
  if (owner == trace_.get()) return tensor.index();
  // The owner may have ended: a custom gradient is traced inside the trace of its forward function.
  if (owner != nullptr && !owner->Encloses(trace_.get())) return EscapedTensor(user, tensor);
  if (const auto found = outer_values_.find(&tensor); found != outer_values_.end()) {
    return found->second;
  }
  outer_values_.ReserveOne();
  if (tensor.literal()) {
    InferredOutputs inferred = {{tensor.spec(), TensorRef(&tensor)}};
    AddNode(Op(Def<"Const">(), {{"value", TensorRef(&tensor)}}), {}, inferred);
  } else {
    ReserveMore(captures_);
    AddPlaceholder(tensor.spec(), names_nodes_ ? "captured" : "", tensor.value());
    captures_.emplace_back(&tensor);
  }
  return outer_values_[&tensor] = graph_->nodes.back().outputs[0];
}

Status GraphBuilder::ShareCaptures(GraphBuilder& other) {
  for (const TensorRef& capture : other.captures_) {
    UG_RETURN_IF_ERROR(Resolve(*capture, trace_->name).status());
  }
  for (const TensorRef& capture : captures_) {
    UG_RETURN_IF_ERROR(other.Resolve(*capture, trace_->name).status());
  }
  other.captures_ = captures_;
  return OkStatus();
}

StatusOr<Closure> GraphBuilder::Finish(Inputs results) {
  UG_RETURN_IF_ERROR(RequireOpen(trace_->name));
  std::vector<int> ids;
  for (Tensor* result : results) {
    int id = kNoValue;
    if (result != nullptr) {
      UG_ASSIGN_OR_RETURN(id, Resolve(*result, trace_->name));
      // A result gets a fresh identity from its call. Without Identity in the way, a loop variable
      // that is passed through shows as such.
      while (!names_nodes_ && graph_->producer(id).op.def().transparent() &&
             graph_->producer(id).op.device() == kAnyDevice) {
        id = graph_->producer(id).inputs[0];
      }
    }
    ids.push_back(id);
  }
  ReserveMore(graph_->parameters, captures_.size());
  graph_->results = std::move(ids);
  for (const TensorRef& capture : captures_) {
    graph_->parameters.push_back(outer_values_.at(capture.get()));
  }
  Closure closure{graph_, std::move(captures_)};
  Abandon();
  return closure;
}

void GraphBuilder::Abandon() {
  trace_->open = false;
  outer_values_.clear();
  captures_.clear();
}

}  // namespace ug
