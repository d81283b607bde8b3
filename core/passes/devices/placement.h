// Works out, for a graph whose nodes are placed, where each value is made and who reads it.

#ifndef UNIGRAD_CORE_PASSES_DEVICES_PLACEMENT_H_
#define UNIGRAD_CORE_PASSES_DEVICES_PLACEMENT_H_

#include <bitset>
#include <vector>

#include "core/context/device.h"
#include "core/graph/graph.h"

namespace ug {

using DeviceSet = std::bitset<kMaxDevices>;

// The devices that the graph's nodes name, in its subgraphs too.
DeviceSet NamedDevices(const Graph& graph);

// The graph that an op such as _Checkpoint computes by calling it; otherwise null.
const Graph* CalledGraph(const Op& op);

struct Placement {
  // The home of a constant, and of a parameter that is handed to each device that reads it.
  static constexpr int kEverywhere = -1;

  struct Site {
    int device = 0;
    // None for a dead node or a constant. For a loop, branch or call, each that has a part in it.
    DeviceSet runners;
    // For those: who takes each input, and the placements of the subgraphs.
    std::vector<DeviceSet> takers;
    std::vector<Placement> bodies;
  };

  const Graph* graph = nullptr;
  std::vector<Site> sites;           // For each node.
  std::vector<int> homes;            // For each value.
  std::vector<DeviceSet> readers;    // For each value.
  std::vector<DeviceSet> returners;  // For each result: the devices whose copies return it.
  int64_t first_number = 0;          // With a value's id, a number that is unique in the whole run.
};

// A node with no device goes on that of the loop or branch around it, or else on `device`. A loop
// variable lives where the body computes it, and each result of `graph` is returned by one device.
Placement PlaceGraph(const Graph& graph, int device);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_DEVICES_PLACEMENT_H_
