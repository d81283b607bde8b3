// The pass that splits a graph by device. It comes before the others, which know of no devices.

#ifndef UNIGRAD_CORE_PASSES_DEVICES_PARTITION_H_
#define UNIGRAD_CORE_PASSES_DEVICES_PARTITION_H_

#include <vector>

#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug {

struct Partition {
  int device;
  // It has the whole graph's parameters, and no node of it is placed.
  Ref<const Graph> graph;
  std::vector<int> results;  // The positions of its results among the whole graph's.
};

// One graph for each device that has work, in their order. Each device in a loop or branch gets its
// own copy of it, and is sent the predicate. All sends and receives follow one schedule of the
// whole graph, so partitions that run at once cannot deadlock. Nodes with no device go on `device`.
StatusOr<std::vector<Partition>> PartitionByDevice(const Graph& graph, int device,
                                                   Evaluator& evaluator);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_DEVICES_PARTITION_H_
