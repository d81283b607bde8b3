#include "backends/cpu/compiler/executor.h"

#include <algorithm>

#include "backends/cpu/compiler/compilation.h"
#include "backends/eager/devices/partitioned_run.h"
#include "backends/eager/devices/placement.h"
#include "backends/eager/eager_context.h"
#include "core/context/expr.h"
#include "core/function/recent.h"
#include "core/graph/control_flow.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

constexpr int kMaxPlans = 32;

// What is kept with a graph.
struct PlanCache final : Object {
  Recent<Compilation, kMaxPlans> plans;
  PartitionCache partitions;
};

// The plans of a loop are kept with its body.
StatusOr<Ref<const Compilation>> PlanFor(EagerContext& host, const Op* loop, const Graph& graph,
                                         Inputs inputs) {
  if (inputs.size() != graph.parameters.size()) {
    return CheckArguments(graph.name, ParameterSpecs(graph), inputs);
  }
  StatusOr<Ref<const Compilation>> found = graph.Attachment<PlanCache>().plans.FindOrMake(
      [&](const Compilation& compilation) { return compilation.Serves(inputs); },
      [&]() -> StatusOr<Ref<const Compilation>> {
        if (loop != nullptr) {
          UG_RETURN_IF_ERROR(CheckArguments("While", ParameterSpecs(graph), inputs));
        }
        return Ref<const Compilation>(New<Compilation>(loop, graph, inputs));
      });
  if (found.ok()) UG_RETURN_IF_ERROR((*found)->Finish(host, loop, graph));
  return found;
}

// What a call, loop or branch runs: the called graph, the loop's body, or the branch that is taken.
struct Callee {
  const Op* loop;
  const Graph* graph;
  Inputs arguments;

  PartitionCache& partitions() const { return graph->Attachment<PlanCache>().partitions; }
  bool placed() const { return partitions().IsPlaced(loop, *graph); }
};

StatusOr<Callee> CalleeOf(const Op& op, Inputs inputs) {
  if (op.attr_at(0).object() == nullptr) return CheckSignature(op, inputs);
  if (op.Is("While")) return Callee{&op, &op.attr("body").As<Graph>(), inputs};
  if (!op.Is("If")) return Callee{nullptr, &op.attr_at(0).As<Graph>(), inputs};
  UG_RETURN_IF_ERROR(CheckPredicate("If", inputs.empty() ? nullptr : inputs[0]));
  const Attr& branch = *inputs[0]->data<bool>() ? op.attr("then_branch") : op.attr("else_branch");
  return Callee{nullptr, &branch.As<Graph>(), inputs.subspan(1)};
}

}  // namespace

bool IsCompilable(const Op& op) {
  return op.Is("PartitionedCall") || op.Is("_Checkpoint") || IsControlFlow(op);
}

Status RunCompiled(EagerContext& host, const Op& op, Inputs inputs, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Callee callee, CalleeOf(op, inputs));
  UG_ASSIGN_OR_RETURN(const Ref<const Compilation> compiled,
                      PlanFor(host, callee.loop, *callee.graph, callee.arguments));
  if (!compiled->plan().ok()) return RunUncompiled(host, op, inputs, outputs);
  Outputs taken = TakeArguments(callee.arguments);
  UG_RETURN_IF_ERROR((*compiled->plan())->Run(host, absl::MakeSpan(taken), outputs));
  for (TensorRef& output : outputs) {
    if (output && (!output->unique() || output->literal() ||
                   output->identity().load(std::memory_order_relaxed) != 0)) {
      output = output->Alias();
    }
  }
  return OkStatus();
}

Status RunUncompiled(EagerContext& host, const Op& op, Inputs inputs, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Callee callee, CalleeOf(op, inputs));
  const int device = op.device() != kAnyDevice ? op.device() : host.devices().current();
  if (callee.placed()) {
    return callee.partitions().Run(host, callee.loop, *callee.graph, device, callee.arguments,
                                   outputs);
  }
  if (host.metadata() != nullptr && op.Is("PartitionedCall")) {
    host.metadata()->AddPartition(*callee.graph, device);
  }
  return Expand(host, op, inputs, outputs);
}

bool HoldsPlacedNodes(const Op& op, Inputs inputs) {
  if (!IsCompilable(op)) return false;
  const StatusOr<Callee> callee = CalleeOf(op, inputs);
  return callee.ok() && callee->placed();
}

StatusOr<std::string> DescribePlan(EagerContext& host, const Graph& graph, Inputs inputs) {
  if (NamedDevices(graph).any()) {
    UG_ASSIGN_OR_RETURN(const std::vector<Partition> partitions, PartitionByDevice(graph, 0, host));
    std::string text;
    for (const Partition& partition : partitions) {
      UG_ASSIGN_OR_RETURN(const std::string plan, DescribePlan(host, *partition.graph, inputs));
      absl::StrAppend(&text, "on ", DeviceName(partition.device), ":\n", plan);
    }
    return text;
  }
  if (!host.options().optimize || host.options().check_numerics) return ToString(graph);
  UG_ASSIGN_OR_RETURN(const Ref<const Compilation> compiled, PlanFor(host, nullptr, graph, inputs));
  UG_RETURN_IF_ERROR(compiled->plan().status());
  return (*compiled->plan())->ToString();
}

}  // namespace ug
