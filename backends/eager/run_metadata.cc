#include "backends/eager/run_metadata.h"

#include "core/context/device.h"

namespace ug {

void RunMetadata::AddPartition(const Graph& graph, int device) {
  std::string name = DeviceName(device);
  const std::lock_guard lock(mutex_);
  for (const PartitionRecord& known : partitions_) {
    if (known.graph.get() == &graph && known.device == name) return;
  }
  partitions_.push_back({std::move(name), Ref<const Graph>(&graph)});
}

void RunMetadata::AddExecution(const Op& op, int device, Clock::time_point start,
                               Clock::time_point end) {
  const std::string_view scope = op.name();
  const std::string name =
      std::string(scope) + (scope.empty() || scope.ends_with('/') ? op.type() : "");
  const std::lock_guard lock(mutex_);
  auto found = nodes_by_key_.find({&op.def(), device, name});
  if (found == nodes_by_key_.end()) {
    NodeRecord& fresh = nodes_.emplace_back(name, op.def(), DeviceName(device));
    found = nodes_by_key_.insert({{&op.def(), device, fresh.name}, &fresh}).first;
  }
  NodeRecord& node = *found->second;
  node.nanoseconds += std::chrono::nanoseconds(end - start).count();
  if (++node.executions <= kMaxEventsPerNode && events_.size() < kMaxEvents) {
    events_.push_back({&node, device, std::this_thread::get_id(), start - origin_, end - start});
  } else {
    ++dropped_events_;
  }
}

int RunMetadata::num_partitions() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(partitions_.size());
}

int RunMetadata::num_nodes() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(nodes_.size());
}

const RunMetadata::PartitionRecord* RunMetadata::partition(int i) const {
  const std::lock_guard lock(mutex_);
  return i >= 0 && i < partitions_.size() ? &partitions_[i] : nullptr;
}

const RunMetadata::NodeRecord* RunMetadata::node(int i) const {
  const std::lock_guard lock(mutex_);
  return i >= 0 && i < nodes_.size() ? &nodes_[i] : nullptr;
}

}  // namespace ug
