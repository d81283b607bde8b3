#include "core/passes/rewrite.h"

#include <algorithm>

#include "core/graph/control_flow.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

// Grows `live` to every variable that the condition, a stateful node or a live variable reads.
void CloseOverUses(const Graph& cond, const Graph& body, std::vector<bool>& live) {
  const std::vector<bool> tested = NeededNodes(cond, {}, cond.results, true);
  std::vector<int> variable_of(body.nodes.size(), -1);
  std::vector<int> pending;  // Nodes of the body that are needed.
  for (int i = 0; i < live.size(); ++i) {
    const int parameter = body.producers[body.parameters[i]];
    variable_of[parameter] = i;
    if (live[i] || tested[cond.producers[cond.parameters[i]]]) pending.push_back(parameter);
  }
  for (int n = 0; n < body.nodes.size(); ++n) {
    if (IsStateful(body.nodes[n].op)) pending.push_back(n);
  }
  std::vector<bool> visited(body.nodes.size());
  while (!pending.empty()) {
    const int n = pending.back();
    pending.pop_back();
    if (visited[n]) continue;
    visited[n] = true;
    for (const int id : body.nodes[n].inputs) pending.push_back(body.producers[id]);
    if (const int i = variable_of[n]; i >= 0) {
      live[i] = true;
      pending.push_back(body.producers[body.results[i]]);
    }
  }
}

// The graph with only the results that are `kept`.
GraphRef Narrowed(const Graph& graph, const std::vector<bool>& kept) {
  if (std::ranges::count(kept, false) == 0) return GraphRef(&graph);
  Ref<Graph> copy = graph.WithoutNodes();
  copy->nodes = graph.nodes;
  copy->results.clear();
  for (int i = 0; i < kept.size(); ++i) {
    if (kept[i]) copy->results.push_back(graph.results[i]);
  }
  return copy;
}

// Puts `values` at the positions that are `kept`.
void Scatter(Inputs values, const std::vector<bool>& kept, Outputs& all) {
  for (int i = 0, next = 0; i < kept.size(); ++i) {
    if (kept[i]) all[i] = TensorRef(values[next++]);
  }
}

Status RebuildWhile(GraphBuilder& builder, const Op& op, Inputs inputs, std::vector<bool> carried,
                    BodyRewriter rewriter, Outputs& outputs, ChangingShapes* changing) {
  const Graph& cond = op.attr("cond").As<Graph>();
  const Graph& body = op.attr("body").As<Graph>();
  CloseOverUses(cond, body, carried);
  TensorPointers initial;
  std::vector<TensorSpec> specs;
  outputs.resize(inputs.size());
  for (int i = 0; i < inputs.size(); ++i) {
    if (IsInvariant(body, i)) {
      carried[i] = false;
      outputs[i] = TensorRef(inputs[i]);
    }
    if (!carried[i]) continue;
    initial.push_back(inputs[i]);
    TensorSpec& spec = specs.emplace_back(inputs[i]->spec());
    if (changing == nullptr) {
      spec = Relax(spec, body.spec(body.parameters[i]));
    } else if (const std::optional<Shape>& seen = changing->Of(body)[i]) {
      spec.shape = Relax(spec.shape, *seen);
    }
  }
  const GraphRef narrowed = Narrowed(body, carried);
  const auto run = [&](const Graph& graph) {
    return [&](Context& inner, Inputs variables, Outputs& results) {
      Outputs arguments = outputs;
      Scatter(variables, carried, arguments);
      return rewriter(static_cast<GraphBuilder&>(inner), graph, Borrow(arguments), results);
    };
  };
  Outputs final;
  UG_RETURN_IF_ERROR(EmitWhileFrom(builder, run(cond), run(*narrowed), initial, specs, final));
  for (int i = 0, k = 0; changing != nullptr && i < inputs.size(); ++i) {
    if (!carried[i]) continue;
    if (const Shape& shape = specs[k++].shape; shape != inputs[i]->shape())
      changing->Of(body)[i] = shape;
  }
  Scatter(Borrow(final), carried, outputs);
  return OkStatus();
}

Status RebuildIf(GraphBuilder& builder, const Op& op, Inputs inputs, const std::vector<bool>& used,
                 BodyRewriter rewriter, Outputs& outputs) {
  const GraphRef yes = Narrowed(op.attr("then_branch").As<Graph>(), used);
  const GraphRef no = Narrowed(op.attr("else_branch").As<Graph>(), used);
  const auto run = [&](const Graph& graph) {
    return [&](Context& inner, Inputs /*none*/, Outputs& results) {
      return rewriter(static_cast<GraphBuilder&>(inner), graph, inputs.subspan(1), results);
    };
  };
  Outputs results;
  if (const Tensor* known = inputs[0]->value()) {
    UG_RETURN_IF_ERROR(CheckPredicate("If", known));
    UG_RETURN_IF_ERROR(run(*known->data<bool>() ? *yes : *no)(builder, {}, results));
  } else {
    UG_RETURN_IF_ERROR(EmitIf(builder, *inputs[0], run(*yes), run(*no), {}, results));
  }
  outputs.resize(used.size());
  Scatter(Borrow(results), used, outputs);
  return OkStatus();
}

}  // namespace

StatusOr<GraphRef> Rewrite(const Graph& graph, Evaluator& evaluator, Rewriter rewriter) {
  return Refill(graph, evaluator,
                [&](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  return RewriteInto(builder, whole, arguments, rewriter, results);
                });
}

StatusOr<GraphRef> Refill(const Graph& graph, Evaluator& evaluator, BodyRewriter rewriter,
                          const std::optional<std::vector<TensorSpec>>& specs) {
  const auto body = [&](Context& builder, Inputs parameters, Outputs& results) {
    return rewriter(static_cast<GraphBuilder&>(builder), graph, parameters, results);
  };
  UG_ASSIGN_OR_RETURN(Closure closure, TraceBody(evaluator, graph.name,
                                                 specs ? *specs : ParameterSpecs(graph), body));
  if (!closure.captures.empty())
    return absl::InternalError("a pass used a tensor that is no literal");
  return std::move(closure.graph);
}

Status RewriteInto(GraphBuilder& builder, const Graph& graph, Inputs arguments, Rewriter rewriter,
                   Outputs& results) {
  const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
  const auto rewrite = [&](const Node& node, Inputs inputs, Outputs& outputs) {
    if (!needed[&node - graph.nodes.data()]) return OkStatus();
    if (!node.op.Is(OpKind::kConstant)) return rewriter(builder, node, inputs, outputs);
    outputs.push_back(Tensor::AsLiteral(*graph.constant(node.outputs[0])));
    return OkStatus();
  };
  return Replay(graph, rewrite, Outputs(arguments.begin(), arguments.end()), results);
}

Status RebuildControlFlow(GraphBuilder& builder, const Op& op, Inputs inputs,
                          const std::vector<bool>& used, BodyRewriter rewriter, Outputs& outputs,
                          ChangingShapes* changing) {
  const bool loop = op.Is(OpKind::kLoop);
  const size_t count = loop ? inputs.size() : op.attr("then_branch").As<Graph>().results.size();
  const std::vector<bool> wanted = used.empty() ? std::vector<bool>(count, true) : used;
  return loop ? RebuildWhile(builder, op, inputs, wanted, rewriter, outputs, changing)
              : RebuildIf(builder, op, inputs, wanted, rewriter, outputs);
}

StatusOr<Op> MapSubgraphs(Op op, absl::FunctionRef<StatusOr<GraphRef>(const Graph&)> change) {
  for (int i = 0; i < op.def().attrs.size(); ++i) {
    const Graph* inner = SubgraphAt(op, i);
    if (inner == nullptr) continue;
    UG_ASSIGN_OR_RETURN(GraphRef changed, change(*inner));
    op.SetAt(i, std::move(changed));
  }
  return op;
}

const Node* ProducerIn(const GraphBuilder& builder, const Tensor& tensor) {
  return tensor.trace() == builder.trace() ? &builder.graph().producer(tensor.index()) : nullptr;
}

}  // namespace ug
