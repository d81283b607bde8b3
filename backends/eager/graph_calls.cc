#include "backends/eager/graph_calls.h"

#include "backends/cpu/compiler/runtime.h"
#include "backends/eager/partitioned_run.h"
#include "backends/pjrt/runtime.h"
#include "core/context/expr.h"
#include "core/function/call.h"
#include "core/function/compilation.h"
#include "core/graph/control_flow.h"
#include "core/passes/devices/placement.h"

namespace ug {
namespace {

// The called graph, a graph of the one loop, or the branch that is taken.
struct Callee {
  const Graph* graph;
  Inputs arguments;
  GraphRef holder;  // Unless the op holds it.

  PartitionCache& partitions() const { return graph->Attachment<PartitionCache>(); }
};

StatusOr<Callee> CalleeOf(Evaluator& evaluator, const Op& op, Inputs inputs) {
  if (op.attr_at(0).object() == nullptr) return CheckSignature(op, inputs);
  if (op.Is(OpKind::kCall)) return Callee{&op.attr_at(0).As<Graph>(), inputs};
  if (op.Is(OpKind::kLoop)) {
    UG_ASSIGN_OR_RETURN(GraphRef whole, GraphOfLoop(evaluator.root(), op));
    return Callee{whole.get(), inputs, whole};
  }
  UG_ASSIGN_OR_RETURN(const bool taken, ReadPredicate("If", inputs.empty() ? nullptr : inputs[0]));
  return Callee{&op.attr_at(taken ? 0 : 1).As<Graph>(), inputs.subspan(1)};
}

// A function's own runtime is handed the whole graph, wherever its nodes are placed.
bool FollowsPlacement(Evaluator& evaluator, const Op& op) {
  return !evaluator.compiles() || NamedRuntime(op) == nullptr;
}

// The whole graph goes to a plug-in's device if any of it is placed there, or else if an input is
// there. Failing both, that of an "mlir" function goes to the first.
StatusOr<const Runtime*> RuntimeFor(Evaluator& evaluator, const Op& op, int last, Inputs inputs) {
  const Runtime* named = NamedRuntime(op);
  if (named != nullptr && named != &pjrt::AnyDeviceRuntime()) return named;
  pjrt::Device* device = IsPluginDevice(last) ? nullptr : pjrt::DeviceOf(inputs);
  if (device == nullptr) {
    if (named == nullptr && !IsPluginDevice(last)) return &CpuRuntime();
    UG_ASSIGN_OR_RETURN(
        device, pjrt::FindDevice(evaluator.options(), IsPluginDevice(last) ? last : kFirstXla));
  }
  return &pjrt::RuntimeOn(*device, evaluator.options());
}

}  // namespace

Status RunGraph(EagerContext& context, const Op& op, Inputs inputs, Outputs& outputs) {
  UG_ASSIGN_OR_RETURN(const Callee callee, CalleeOf(context, op, inputs));
  const Graph& graph = *callee.graph;
  const int inner = callee.partitions().LastDevice(graph), last = std::max(op.device(), inner);
  const bool splits = IsHostDevice(inner) && !IsPluginDevice(last) && FollowsPlacement(context, op);
  if (splits && pjrt::DeviceOf(inputs) != nullptr)
    return ExecuteOnHost(context, op, inputs, outputs);
  // What names only the first device needs no splitting, unless the op itself is placed.
  if (context.compiles() &&
      (IsPluginDevice(last) || (op.device() == kAnyDevice && (!splits || inner == 0)))) {
    UG_ASSIGN_OR_RETURN(const Runtime* const runtime, RuntimeFor(context, op, last, inputs));
    UG_ASSIGN_OR_RETURN(const Ref<const Compilation> compiled,
                        Compile(*runtime, context, graph, callee.arguments));
    if (compiled->executable().ok()) {
      return (*compiled->executable())->Run(context, callee.arguments, outputs);
    }
  }
  const int device = op.device() != kAnyDevice ? op.device() : context.devices().current();
  if (splits) return callee.partitions().Run(context, graph, device, callee.arguments, outputs);
  // A checkpoint is a node of the graph around it.
  if (context.observer() != nullptr && op.Is(OpKind::kCall) && !op.def().infer) {
    context.observer()->AddPartition(graph, device);
  }
  return Expand(context, op, inputs, outputs);
}

bool RunsOnSeveralDevices(Evaluator& evaluator, const Op& op, Inputs inputs) {
  if (!op.def().runs_graph() || !FollowsPlacement(evaluator, op)) return false;
  const StatusOr<Callee> callee = CalleeOf(evaluator, op, inputs);
  return callee.ok() && IsHostDevice(callee->partitions().LastDevice(*callee->graph));
}

StatusOr<std::string> DescribeCall(Evaluator& evaluator, const Op& call, Inputs inputs) {
  const Graph& graph = call.attr("f").As<Graph>();
  if (RunsOnSeveralDevices(evaluator, call, inputs)) {
    UG_ASSIGN_OR_RETURN(const std::vector<Partition> partitions,
                        PartitionByDevice(graph, 0, evaluator));
    std::string text;
    for (const Partition& partition : partitions) {
      UG_ASSIGN_OR_RETURN(const std::string part,
                          DescribeCall(evaluator, CallOf(partition.graph), inputs));
      absl::StrAppend(&text, "on ", DeviceName(partition.device), ":\n", part);
    }
    return text;
  }
  if (!evaluator.compiles()) return ToString(graph);
  const int last = std::max(call.device(), graph.Attachment<PartitionCache>().LastDevice(graph));
  UG_ASSIGN_OR_RETURN(const Runtime* const runtime, RuntimeFor(evaluator, call, last, inputs));
  UG_ASSIGN_OR_RETURN(const Ref<const Compilation> compiled,
                      Compile(*runtime, evaluator, graph, inputs));
  UG_RETURN_IF_ERROR(compiled->executable().status());
  return (*compiled->executable())->Describe();
}

}  // namespace ug
