#include "backends/eager/partitioned_run.h"

#include "backends/eager/eager_context.h"
#include "core/function/call.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"
#include "core/passes/devices/placement.h"
#include "core/passes/devices/rendezvous.h"

namespace ug {
namespace {

Status RunPartitions(EagerContext& evaluator, const std::vector<Partition>& partitions,
                     Inputs inputs, Outputs& outputs) {
  std::vector<int> devices;
  for (const Partition& partition : partitions) {
    devices.push_back(partition.device);
    if (evaluator.observer() != nullptr)
      evaluator.observer()->AddPartition(*partition.graph, partition.device);
  }
  // While these references last, no partition can take an argument for its own to overwrite.
  const Outputs held = TakeArguments(inputs);
  for (const TensorRef& argument : held) {
    if (argument->donated()) argument->set_donated(false);
  }
  const TensorPointers arguments = Borrow(held);

  // A partition that waits learns of a failure from the rendezvous, and one that runs by polling.
  Rendezvous rendezvous;
  const auto failed = New<Cancellation>();
  const auto abort = [&](const Status& error) {
    rendezvous.Abort(error);
    failed->requested = true;
  };
  const auto run = evaluator.With(RunControl{.cancellation = failed, .rendezvous = &rendezvous});
  evaluator.devices().Run(devices, [&](int p) {
    try {
      const Op call = CallOf(partitions[p].graph);
      Outputs results;
      if (const Status status = run->Execute(call, arguments, results); !status.ok()) {
        return abort(status);
      }
      for (int k = 0; k < results.size(); ++k) {
        outputs[partitions[p].results[k]] = std::move(results[k]);
      }
    } catch (...) {
      abort(Status(absl::StatusCode::kAborted, ""));  // With no message it allocates nothing.
      throw;
    }
  });
  return rendezvous.status();
}

}  // namespace

int PartitionCache::LastDevice(const Graph& graph) {
  if (last_device_ == kNotLooked) {
    int last = kAnyDevice;
    for (const Node& node : graph.nodes) {
      last = std::max(last, node.op.device());
      for (const Graph* inner : Subgraphs(node.op)) {
        last = std::max(last, inner->Attachment<PartitionCache>().LastDevice(*inner));
      }
    }
    last_device_ = last;
  }
  return last_device_;
}

Status PartitionCache::Run(EagerContext& evaluator, const Graph& graph, int device, Inputs inputs,
                           Outputs& outputs) {
  UG_RETURN_IF_ERROR(evaluator.RequireDevice(graph.name, LastDevice(graph)));
  UG_RETURN_IF_ERROR(CheckArguments(graph.name, ParameterSpecs(graph), inputs));
  UG_ASSIGN_OR_RETURN(const Partitions partitions, PartitionsFor(evaluator, graph, device));
  outputs.resize(graph.results.size());
  return RunPartitions(evaluator, partitions->value, inputs, outputs);
}

StatusOr<PartitionCache::Partitions> PartitionCache::PartitionsFor(EagerContext& evaluator,
                                                                   const Graph& graph, int device) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = by_device_.find(device); found != by_device_.end()) return found->second;
  }
  UG_ASSIGN_OR_RETURN(std::vector<Partition> partitions,
                      PartitionByDevice(graph, device, evaluator.root()));
  const Partitions fresh = Share(std::move(partitions));
  const std::lock_guard lock(mutex_);
  return by_device_.try_emplace(device, fresh).first->second;
}

}  // namespace ug
