#include "core/transforms/reverse/seed_flow.h"

#include <algorithm>
#include <utility>

#include "core/context/algebra.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"

namespace ug {
namespace {

// The values of a graph and of its subgraphs, with an edge wherever a gradient may pass. Rules are
// linear in their upstream gradients, so that is only through inputs that are differentiable.
class Network {
 public:
  // Returns the number that the graph's first value gets.
  int Add(const Graph& graph, Trips trips) {
    const int base = static_cast<int>(vertices_.size());
    vertices_.resize(base + graph.values.size());
    for (const Node& node : graph.nodes) AddNode(node, base);
    for (int i = 0; trips == Trips::kMany && i < graph.results.size(); ++i) {
      Link(base + graph.results[i], base + graph.parameters[i]);
      vertices_[base + graph.parameters[i]].joins = true;
    }
    return base;
  }

  // A value's flow only rises, so each edge is followed at most three times.
  void Pour(int start, Flow flow) {
    std::vector<std::pair<int, Flow>> pending = {{start, flow}};
    while (!pending.empty()) {
      Vertex& vertex = vertices_[pending.back().first];
      flow = pending.back().second;
      pending.pop_back();
      if (flow.kind == Flow::kPresent && vertex.mark != nullptr)
        flow = {Flow::kMissing, vertex.mark};
      if (flow.kind <= vertex.flow.kind) continue;
      vertex.flow = flow;
      for (const int reader : vertex.readers) pending.emplace_back(reader, flow);
    }
  }

  // A seed that is sure.
  void Assure(int start) { ++vertices_[start].sure_links; }

  // Doubt starts at the seeds that are not sure and at the values that nothing flows into.
  void SpreadDoubt(absl::Span<const int> unsure_seeds) {
    std::vector<int> pending;
    const auto doubt = [&](int value) {
      if (!std::exchange(vertices_[value].doubted, true)) pending.push_back(value);
    };
    std::ranges::for_each(unsure_seeds, doubt);
    for (int value = 0; value < vertices_.size(); ++value) {
      if (vertices_[value].sure_links == 0) doubt(value);
    }
    while (!pending.empty()) {
      const int value = pending.back();
      pending.pop_back();
      for (const int reader : vertices_[value].readers) {
        if (--vertices_[reader].sure_links == 0 || vertices_[reader].joins) doubt(reader);
      }
    }
  }

  Flow flow(int value) const {
    Flow flow = vertices_[value].flow;
    flow.sure = flow.kind >= Flow::kPresent && !vertices_[value].doubted;
    return flow;
  }

 private:
  struct Vertex {
    ValueIds readers;
    const Status* mark = nullptr;
    Flow flow;
    int sure_links = 0;  // Of those that lead here.
    bool joins = false;  // Whether it is one of them at a time, as after a branch, and not a sum.
    bool doubted = false;
  };

  void Link(int from, int to) {
    vertices_[from].readers.push_back(to);
    ++vertices_[to].sure_links;
  }

  void AddNode(const Node& node, int base) {
    const Op& op = node.op;
    if (op.Is(OpKind::kLoop)) return AddSubgraph(node, base, op.attr("body"), Trips::kMany);
    if (op.Is(OpKind::kBranch)) {
      AddSubgraph(node, base, op.attr("then_branch"), Trips::kOne);
      return AddSubgraph(node, base, op.attr("else_branch"), Trips::kOne);
    }
    if (node.outputs.empty()) return;
    const int first = base + node.outputs[0];
    if (op.Is("_MissingGradient")) {
      vertices_[first].mark = &op.attr("error").As<Box<Status>>().value;
    } else if (op.def().not_differentiable) {
      return;
    }
    const int count = static_cast<int>(node.inputs.size());
    for (int i = 0; i < count; ++i) {
      if (op.def().InputFor(i, count).differentiable) Link(base + node.inputs[i], first);
    }
    for (int i = 1; i < node.outputs.size(); ++i) Link(first, base + node.outputs[i]);
  }

  // Its arguments are the node's last inputs. A loop that makes no trip returns them.
  void AddSubgraph(const Node& node, int base, const Attr& attr, Trips trips) {
    const Graph& graph = attr.As<Graph>();
    const int inner = Add(graph, trips);
    const size_t skipped = node.inputs.size() - graph.parameters.size();
    for (size_t i = 0; i < graph.parameters.size(); ++i) {
      Link(base + node.inputs[skipped + i], inner + graph.parameters[i]);
    }
    const std::vector<int>& ends = trips == Trips::kMany ? graph.parameters : graph.results;
    for (size_t i = 0; i < ends.size(); ++i) {
      Link(inner + ends[i], base + node.outputs[i]);
      vertices_[base + node.outputs[i]].joins = true;
    }
  }

  std::vector<Vertex> vertices_;
};

Flows FlowsOf(const Flows& flows, absl::Span<const int> ids) {
  Flows selected;
  for (const int id : ids) selected.push_back(flows[id]);
  return selected;
}

bool MayBeAbsent(const Flows& flows) {
  return std::ranges::any_of(
      flows, [](const Flow& flow) { return flow.kind != Flow::kNothing && !flow.sure; });
}

// Traces again the subgraph in attribute `name`, if some of its seeds may be absent and some not.
Status ZeroAbsentInside(Op& op, Name name, const Flows& seeds, Context& context) {
  const auto is_present = [](const Flow& flow) { return flow.kind >= Flow::kPresent; };
  if (!MayBeAbsent(seeds) || std::ranges::none_of(seeds, is_present)) return OkStatus();
  const Graph& graph = op.attr(name).As<Graph>();
  const auto builder = New<GraphBuilder>(graph.name, context);
  Outputs results;
  UG_RETURN_IF_ERROR(
      ReplayBackward(graph, seeds, *builder, AddParametersOf(graph, *builder), results));
  UG_ASSIGN_OR_RETURN(const Closure closure, builder->Finish(Borrow(results)));
  op.Set(name, closure.graph);
  return OkStatus();
}

}  // namespace

Flows FollowSeeds(const Graph& backward, const Flows& seeds, Trips trips) {
  Network network;
  network.Add(backward, trips);
  std::vector<int> unsure;
  for (int i = 0; i < seeds.size(); ++i) {
    network.Pour(backward.parameters[i], seeds[i]);
    if (seeds[i].sure) {
      network.Assure(backward.parameters[i]);
    } else {
      unsure.push_back(backward.parameters[i]);
    }
  }
  network.SpreadDoubt(unsure);
  Flows flows(backward.values.size());
  for (int id = 0; id < flows.size(); ++id) flows[id] = network.flow(id);
  return flows;
}

bool RequireGradient(Backward& b, int i, const Flow& flow) {
  return flow.kind != Flow::kMissing || b.provisional() || !b.wants(i) || b.Check(*flow.error);
}

Status MarkMissingGradient(Backward& b, const Status& error) {
  std::vector<Expr> operands(1);
  for (int k = 0; k < b.num_outputs(); ++k) {
    if (b.upstream(k)) operands.push_back(b.upstream(k));
  }
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (!b.wants(i)) continue;
    operands[0] = b.input(i);
    b.Add(i, Apply<"_MissingGradient">(operands, {{"error", Share(error)}}));
  }
  return b.status();
}

Status ReplayBackward(const Graph& backward, const Flows& seeds, Context& context,
                      Outputs arguments, Outputs& gradients) {
  if (!MayBeAbsent(seeds)) return Replay(backward, context, std::move(arguments), gradients);
  const Flows flows = FollowSeeds(backward, seeds, Trips::kOne);
  const auto rewrite = [&](const Node& node, Inputs inputs, Outputs& outputs) -> Status {
    Op op = node.op;
    // Adding nothing to the gradient of a large array would take time for all of it.
    for (int i = 0; i < 2 && op.Is("AddV2"); ++i) {
      const TensorSpec& sum = backward.spec(node.outputs[0]);
      if (flows[node.inputs[i]].kind == Flow::kAbsent &&
          flows[node.inputs[1 - i]].kind >= Flow::kPresent && sum.is_static() &&
          inputs[1 - i]->spec() == sum) {
        outputs.emplace_back(inputs[1 - i]);
        return OkStatus();
      }
    }
    if (op.Is("_Guard")) {
      const Flows upstreams = FlowsOf(flows, absl::MakeSpan(node.inputs).subspan(1));
      if (std::ranges::none_of(upstreams, &Flow::sure)) op.Set("armed", true);
    } else if (op.Is(OpKind::kLoop)) {
      UG_RETURN_IF_ERROR(ZeroAbsentInside(op, "body", FlowsOf(flows, node.outputs), context));
    } else if (op.Is(OpKind::kBranch)) {
      const Flows inner = FlowsOf(flows, absl::MakeSpan(node.inputs).subspan(1));
      UG_RETURN_IF_ERROR(ZeroAbsentInside(op, "then_branch", inner, context));
      UG_RETURN_IF_ERROR(ZeroAbsentInside(op, "else_branch", inner, context));
    }
    UG_RETURN_IF_ERROR(context.Execute(op, inputs, outputs));
    Emitter e(context);
    for (int i = 0; i < outputs.size(); ++i) {
      if (flows[node.outputs[i]].kind == Flow::kAbsent && IsInexact(outputs[i]->dtype())) {
        outputs[i] = ZerosLike({e, outputs[i]}).ref();
      }
    }
    return e.status();
  };
  return Replay(backward, rewrite, std::move(arguments), gradients);
}

bool PassesSumThrough(Backward& b, int i) {
  const TensorSpec& spec = b.input(i).spec();
  if (!kNarrowFloats.contains(spec.dtype)) return true;
  if (spec.is_static() && spec.shape.size() <= kFewElements) return false;
  for (int k = 0; k < b.op().def().attrs.size(); ++k) {
    const Graph* graph = SubgraphAt(b.op(), k);
    if (graph == nullptr) continue;
    // The last inputs are the parameters.
    const int parameter = graph->parameters.end()[i - b.num_inputs()];
    for (const Node& node : graph->nodes) {
      const OpDef& def = node.op.def();
      if (def.moves() && def.routing == Routing::kSelects && node.inputs[0] == parameter)
        return true;
    }
  }
  return false;
}

void AddResults(Backward& b, const std::vector<int>& inputs, const std::vector<int>& with_reach,
                const Flows& flows, Outputs results) {
  for (size_t k = 0, next = 0; k < inputs.size(); ++k) {
    Cotangent term{.sum = std::move(results[k]), .sure = flows[k].sure};
    if (next < with_reach.size() && with_reach[next] == k) {
      term.reach = std::move(results[inputs.size() + next++]);
    }
    if (flows[k].kind != Flow::kAbsent) b.AddCotangent(inputs[k], std::move(term));
  }
}

}  // namespace ug
