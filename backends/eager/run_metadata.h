// What ran where, and for how long. Any thread may add to it or read it.

#ifndef UNIGRAD_BACKENDS_EAGER_RUN_METADATA_H_
#define UNIGRAD_BACKENDS_EAGER_RUN_METADATA_H_

#include <chrono>
#include <deque>
#include <map>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "core/context/evaluator.h"
#include "core/graph/graph.h"
#include "core/platform/fork.h"

namespace ug {

class RunMetadata final : public Observer {
 public:
  // Later executions count towards their node's totals, but are left out of the trace.
  static constexpr int64_t kMaxEventsPerNode = 1000;
  static constexpr size_t kMaxEvents = 200000;

  // These two never move, and their strings never change.
  struct PartitionRecord {
    std::string device;
    Ref<const Graph> graph;
  };
  struct NodeRecord {
    NodeRecord(std::string node_name, const OpDef& def, std::string device_name)
        : name(std::move(node_name)), type(def.name), device(std::move(device_name)) {}

    const std::string name;  // The op's type, for an op with no name.
    const std::string type;
    const std::string device;
    std::atomic<int64_t> executions = 0;
    std::atomic<int64_t> nanoseconds = 0;
  };

  // Adds nothing if this graph has run on this device before.
  void AddPartition(const Graph& graph, int device) override;
  void AddExecution(const Op& op, int device, Clock::time_point start,
                    Clock::time_point end) override;

  int num_partitions() const;
  int num_nodes() const;
  // Null for an index out of range.
  const PartitionRecord* partition(int i) const;
  const NodeRecord* node(int i) const;

  // JSON in the Trace Event Format, with a process for each device.
  std::string ChromeTrace() const;

 private:
  struct Event {
    const NodeRecord* node;
    int device;
    std::thread::id thread;
    Clock::duration start;  // Since `origin_`.
    Clock::duration length;
  };

  const Clock::time_point origin_ = Clock::now();
  mutable Mutex mutex_;
  std::deque<PartitionRecord> partitions_;
  std::deque<NodeRecord> nodes_;
  std::map<std::tuple<const OpDef*, int, std::string_view>, NodeRecord*> nodes_by_key_;
  std::vector<Event> events_;
  int64_t dropped_events_ = 0;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_RUN_METADATA_H_
