#include "backends/executor/executor.h"

#include <algorithm>

#include "backends/eager/eager_context.h"
#include "backends/executor/devices/partitioned_run.h"
#include "backends/executor/devices/placement.h"
#include "backends/executor/passes/passes.h"
#include "backends/executor/plan.h"
#include "core/context/expr.h"
#include "core/graph/control_flow.h"
#include "core/graph/recent.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

constexpr int kMaxPlans = 32;

struct Compiled final : Object {
  // An outline for each input, or the very tensor that the plan has as a constant.
  Outputs signature;
  StatusOr<Ref<const Plan>> plan;

  bool Serves(Inputs inputs) const {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Tensor* expected = signature[i].get();
      if (expected != inputs[i] &&
          (expected->value() != nullptr || !(expected->spec() == inputs[i]->spec())))
        return false;
    }
    return true;
  }
};

// What is kept with a graph.
struct PlanCache final : Object {
  Recent<Compiled, kMaxPlans> plans;
  PartitionCache partitions;
};

Ref<const Compiled> Compile(EagerContext& host, const Graph& graph, Inputs inputs) {
  Ref<Compiled> compiled = New<Compiled>();
  for (int i = 0; i < inputs.size(); ++i) {
    const bool captured = graph.values[graph.parameters[i]]->value() == inputs[i];
    compiled->signature.push_back(captured ? TensorRef(inputs[i]) : inputs[i]->Outline());
  }
  if (NamedDevices(graph).reset(0).any()) {
    compiled->plan = absl::FailedPreconditionError("a plan runs on one device");
    return compiled;
  }
  // A failure is kept, so it must not be that this one run was cancelled.
  const StatusOr<GraphRef> optimized = Optimize(graph, Borrow(compiled->signature), host.root());
  compiled->plan =
      optimized.ok() ? StatusOr<Ref<const Plan>>(Plan::Lower(*optimized)) : optimized.status();
  return compiled;
}

// A loop is compiled as a graph of that one node, and its plans are kept with its body.
StatusOr<Ref<const Compiled>> CompileLoop(EagerContext& host, const Op& op, Inputs inputs) {
  const auto loop = [&](Context& builder, Inputs variables, Outputs& results) {
    return builder.Execute(op, variables, results);
  };
  UG_ASSIGN_OR_RETURN(const Closure closure, TraceBody(host, "while", SpecsOf(inputs), loop));
  return Compile(host, *closure.graph, inputs);
}

StatusOr<Ref<const Compiled>> PlanFor(EagerContext& host, const Op* loop, const Graph& graph,
                                      Inputs inputs) {
  if (inputs.size() != graph.parameters.size()) {
    return CheckArguments(graph.name, ParameterSpecs(graph), inputs);
  }
  return graph.Attachment<PlanCache>().plans.FindOrMake(
      [&](const Compiled& compiled) { return compiled.Serves(inputs); },
      [&] {
        return loop != nullptr ? CompileLoop(host, *loop, inputs) : Compile(host, graph, inputs);
      });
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
  UG_ASSIGN_OR_RETURN(const Ref<const Compiled> compiled,
                      PlanFor(host, callee.loop, *callee.graph, callee.arguments));
  if (!compiled->plan.ok()) return RunUncompiled(host, op, inputs, outputs);
  Outputs taken = TakeArguments(callee.arguments);
  UG_RETURN_IF_ERROR((*compiled->plan)->Run(host, absl::MakeSpan(taken), outputs));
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
  UG_ASSIGN_OR_RETURN(const Ref<const Compiled> compiled, PlanFor(host, nullptr, graph, inputs));
  UG_RETURN_IF_ERROR(compiled->plan.status());
  return (*compiled->plan)->ToString();
}

}  // namespace ug
