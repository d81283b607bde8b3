// Runs a graph whose nodes are placed: each partition on its device's thread, all at once.

#ifndef UNIGRAD_BACKENDS_EAGER_PARTITIONED_RUN_H_
#define UNIGRAD_BACKENDS_EAGER_PARTITIONED_RUN_H_

#include <atomic>
#include <map>

#include "core/passes/devices/partition.h"
#include "core/platform/fork.h"

namespace ug {

class EagerContext;

// The partitions of one graph, made at its first run. Safe to share between threads. In every call
// `graph` is that one.
class PartitionCache final : public Object {
 public:
  // The highest device that a node names, or kAnyDevice. Only the first call looks.
  int LastDevice(const Graph& graph);

  // Nodes with no device run on `device`. The first failure on any device ends the run on all.
  Status Run(EagerContext& evaluator, const Graph& graph, int device, Inputs inputs,
             Outputs& outputs);

 private:
  using Partitions = Shared<std::vector<Partition>>;

  StatusOr<Partitions> PartitionsFor(EagerContext& evaluator, const Graph& graph, int device);

  static constexpr int kNotLooked = kAnyDevice - 1;

  std::atomic<int> last_device_ = kNotLooked;
  Mutex mutex_;
  std::map<int, Partitions> by_device_;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_PARTITIONED_RUN_H_
