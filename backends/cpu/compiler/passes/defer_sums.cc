#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/compiler/products/deferred_sum.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

struct Accumulator {
  int variable;
  DeferredSum steps;
};

// The variables that the loop adds a product to, and never looks at.
std::vector<Accumulator> FindAccumulators(const Graph& condition, const Graph& body) {
  const Patterns in_condition(condition), in_body(body);
  std::vector<Accumulator> found;
  for (int i = 0; i < body.parameters.size(); ++i) {
    const int before = body.parameters[i], after = body.results[i];
    const Node& node = body.producer(after);
    std::optional<DeferredSum> steps = DeferredSum::Of(StepOf(node.op));
    if (steps && node.inputs[Product::kAddend] == before && body.spec(before) == body.spec(after) &&
        in_body.Uses(before) == 1 && in_body.Uses(after) == 1 &&
        in_condition.Uses(condition.parameters[i]) == 0) {
      found.push_back({i, *std::move(steps)});
    }
  }
  return found;
}

// Emits the loop with one more variable for each accumulator, its buffer.
Status EmitDeferring(GraphBuilder& outer, Op loop, const std::vector<Accumulator>& accumulators,
                     Inputs inputs, Outputs& outputs) {
  const GraphRef condition(SubgraphAt(loop, 0)), body(SubgraphAt(loop, 1));
  const size_t count = inputs.size();
  Outputs initial(inputs.begin(), inputs.end());
  auto specs = ParameterSpecs(*body);
  HashMap<const Node*, size_t> adds;
  for (const Accumulator& accumulator : accumulators) {
    adds[&body->producer(body->results[accumulator.variable])] = initial.size() - count;
    Outputs buffer;
    UG_RETURN_IF_ERROR(EmitStep(outer, accumulator.steps.start, {}, buffer));
    specs.push_back(buffer[0]->spec());
    initial.push_back(buffer[0]);
  }
  for (const GraphRef& graph : {condition, body}) {
    const auto fill = [&](Context& inner, Inputs variables, Outputs& results) -> Status {
      Outputs buffers(variables.begin() + count, variables.end());
      const auto defer = [&](GraphBuilder& builder, const Node& node, Inputs operands,
                             Outputs& made) -> Status {
        const auto add = adds.find(&node);
        if (add == adds.end()) return builder.Execute(node.op, operands, made);
        TensorRef& buffer = buffers[add->second];
        UG_RETURN_IF_ERROR(EmitStep(builder, accumulators[add->second].steps.add,
                                    {operands[0], operands[1], operands[2], buffer.get()}, made));
        buffer = made[1];
        return OkStatus();
      };
      UG_RETURN_IF_ERROR(RewriteInto(static_cast<GraphBuilder&>(inner), *graph,
                                     variables.first(count), defer, results));
      if (graph == body) results.insert(results.end(), buffers.begin(), buffers.end());
      return OkStatus();
    };
    UG_ASSIGN_OR_RETURN(const Closure wider, TraceBody(outer, graph->name, specs, fill));
    loop.SetAt(graph == body ? 1 : 0, wider.graph);
  }
  UG_RETURN_IF_ERROR(outer.Execute(loop, Borrow(initial), outputs));
  for (size_t i = 0; i < accumulators.size(); ++i) {
    TensorRef& sum = outputs[accumulators[i].variable];
    Outputs finished;
    UG_RETURN_IF_ERROR(EmitStep(outer, accumulators[i].steps.finish,
                                {sum.get(), outputs[count + i].get()}, finished));
    sum = finished[0];
  }
  return OkStatus();
}

}  // namespace

StatusOr<GraphRef> DeferSums(const Graph& graph, Evaluator& evaluator) {
  HashMap<const Node*, std::vector<Accumulator>> loops;
  for (const Node& node : graph.nodes) {
    if (!node.op.Is(OpKind::kLoop)) continue;
    auto accumulators = FindAccumulators(*SubgraphAt(node.op, 0), *SubgraphAt(node.op, 1));
    if (!accumulators.empty()) loops[&node] = std::move(accumulators);
  }
  if (loops.empty()) return GraphRef(&graph);
  const auto defer = [&](GraphBuilder& builder, const Node& node, Inputs inputs, Outputs& outputs) {
    const auto loop = loops.find(&node);
    return loop == loops.end() ? builder.Execute(node.op, inputs, outputs)
                               : EmitDeferring(builder, node.op, loop->second, inputs, outputs);
  };
  return Rewrite(graph, evaluator, defer);
}

}  // namespace ug
