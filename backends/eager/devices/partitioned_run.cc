#include "backends/eager/devices/partitioned_run.h"

#include "backends/eager/devices/placement.h"
#include "backends/eager/devices/rendezvous.h"
#include "backends/eager/eager_context.h"
#include "core/context/registry.h"
#include "core/graph/replay.h"
#include "core/graph/trace.h"

namespace ug {
namespace {

// A graph of that one node, which is left to inherit its device.
StatusOr<Closure> GraphOfLoop(Context& host, Op loop, const Graph& body) {
  loop.set_device(kAnyDevice);
  const auto emit = [&](Context& builder, Inputs variables, Outputs& results) {
    return builder.Execute(loop, variables, results);
  };
  return TraceBody(host, "while", ParameterSpecs(body), emit);
}

Status RunPartitions(EagerContext& host, const std::vector<Partition>& partitions, Inputs inputs,
                     Outputs& outputs) {
  std::vector<int> devices;
  for (const Partition& partition : partitions) {
    devices.push_back(partition.device);
    if (host.metadata() != nullptr)
      host.metadata()->AddPartition(*partition.graph, partition.device);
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
  const auto run =
      New<EagerContext>(host, RunControl{.cancellation = failed, .rendezvous = &rendezvous});
  host.devices().Run(devices, [&](int p) {
    try {
      const Op call(Def<"PartitionedCall">(), {{"f", partitions[p].graph}});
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

bool PartitionCache::IsPlaced(const Op* loop, const Graph& graph) {
  if (last_device_ == kNotLooked) {
    DeviceSet devices = NamedDevices(graph);
    if (loop != nullptr) devices |= NamedDevices(loop->attr("cond").As<Graph>());
    int last = kAnyDevice;
    for (; devices.any(); devices >>= 1) ++last;
    last_device_ = last;
  }
  return last_device_ != kAnyDevice;
}

Status PartitionCache::Run(EagerContext& host, const Op* loop, const Graph& graph, int device,
                           Inputs inputs, Outputs& outputs) {
  if (IsPlaced(loop, graph)) UG_RETURN_IF_ERROR(host.RequireDevice(graph.name, last_device_));
  UG_RETURN_IF_ERROR(CheckArguments(graph.name, ParameterSpecs(graph), inputs));
  UG_ASSIGN_OR_RETURN(const Partitions partitions, PartitionsFor(host, loop, graph, device));
  outputs.resize(graph.results.size());
  return RunPartitions(host, partitions->value, inputs, outputs);
}

StatusOr<PartitionCache::Partitions> PartitionCache::PartitionsFor(EagerContext& host,
                                                                   const Op* loop,
                                                                   const Graph& graph, int device) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = by_device_.find(device); found != by_device_.end()) return found->second;
  }
  Closure whole{Ref<const Graph>(&graph)};
  if (loop != nullptr) {
    UG_ASSIGN_OR_RETURN(whole, GraphOfLoop(host.root(), *loop, graph));
  }
  UG_ASSIGN_OR_RETURN(std::vector<Partition> partitions,
                      PartitionByDevice(*whole.graph, device, host.root()));
  const Partitions fresh = Share(std::move(partitions));
  const std::lock_guard lock(mutex_);
  return by_device_.try_emplace(device, fresh).first->second;
}

}  // namespace ug
