#include "backends/cpu/compiler/passes/fusion/loop_step.h"
#include "backends/cpu/compiler/passes/fusion/recompute.h"
#include "backends/cpu/compiler/passes/passes.h"

namespace ug {
namespace {

Status EmitFused(GraphBuilder& builder, const Graph& graph, Inputs arguments, Outputs& results) {
  const fusion::Tasks tasks(graph);
  UG_RETURN_IF_ERROR(builder.evaluator().Poll());
  fusion::Schedule schedule = fusion::GroupTasks(tasks);
  UG_RETURN_IF_ERROR(builder.evaluator().Poll());
  fusion::RecomputeCheapValues(tasks, schedule);
  UG_RETURN_IF_ERROR(builder.evaluator().Poll());
  const std::vector<int> last_readers = fusion::LastReaders(tasks, schedule);
  std::vector<TensorRef> values(graph.values.size());
  for (int i = 0; i < arguments.size(); ++i) values[graph.parameters[i]] = TensorRef(arguments[i]);
  const auto find = [&](absl::Span<const int> ids) {
    TensorPointers tensors;
    for (const int id : ids) {
      if (id != kNoValue && !values[id]) values[id] = Tensor::AsLiteral(*graph.constant(id));
      tensors.push_back(id != kNoValue ? values[id].get() : nullptr);
    }
    return tensors;
  };
  for (int g = 0; g < schedule.groups.size(); ++g) {
    const int first = schedule.groups[g].nodes[0];
    ValueIds ids;
    Outputs outputs;
    if (tasks.of_node[first].fusable()) {
      fusion::LoopStep loop = fusion::MakeLoopStep(tasks, schedule, last_readers, g);
      UG_RETURN_IF_ERROR(EmitStep(builder, std::move(loop.step), find(loop.inputs), outputs));
      ids = std::move(loop.outputs);
    } else {
      const Node& node = graph.nodes[first];
      UG_RETURN_IF_ERROR(builder.Execute(node.op, find(node.inputs), outputs));
      ids = node.outputs;
    }
    for (int i = 0; i < ids.size(); ++i) values[ids[i]] = std::move(outputs[i]);
  }
  for (Tensor* result : find(graph.results)) results.emplace_back(result);
  return OkStatus();
}

}  // namespace

StatusOr<GraphRef> FuseElementwise(const Graph& graph, Evaluator& evaluator) {
  return Refill(graph, evaluator, EmitFused);
}

}  // namespace ug
