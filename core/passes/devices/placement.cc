#include "core/passes/devices/placement.h"

#include "core/graph/control_flow.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

DeviceSet Only(int device) { return DeviceSet().set(device); }

int DeviceOf(const Op& op, int inherited) {
  return op.device() == kAnyDevice ? inherited : op.device();
}

DeviceSet NamedDevices(const Op& op) {
  DeviceSet devices;
  if (op.device() != kAnyDevice) devices.set(op.device());
  for (const Graph* inner : Subgraphs(op)) devices |= NamedDevices(*inner);
  return devices;
}

// Makes `devices` return result r.
void Return(Placement& placement, int r, const DeviceSet& devices) {
  placement.returners[r] = devices;
  placement.readers[placement.graph->results[r]] |= devices;
}

const DeviceSet& ReadersOfParameter(const Placement& placement, int i) {
  return placement.readers[placement.graph->parameters[i]];
}

class Placer {
 public:
  // Leaves the results for the caller to hand out.
  Placement PlaceNodes(const Graph& graph, int inherited) {
    Placement placement{.graph = &graph, .first_number = next_number_};
    next_number_ += static_cast<int64_t>(graph.values.size());
    placement.sites.resize(graph.nodes.size());
    placement.homes.resize(graph.values.size(), Placement::kEverywhere);
    placement.readers.resize(graph.values.size());
    placement.returners.resize(graph.results.size());
    const std::vector<bool> needed = NeededNodes(graph, {}, graph.results, true);
    for (int n = 0; n < graph.nodes.size(); ++n) {
      const Node& node = graph.nodes[n];
      if (needed[n] && !node.op.def().source()) {
        PlaceNode(node, DeviceOf(node.op, inherited), placement.sites[n], placement);
      }
    }
    return placement;
  }

 private:
  void PlaceNode(const Node& node, int device, Placement::Site& site, Placement& outer) {
    site.device = device;
    site.runners = NamedDevices(node.op).set(device);
    for (const int id : node.outputs) outer.homes[id] = device;
    if (node.op.Is(OpKind::kLoop)) {
      PlaceLoop(node, site, outer);
    } else if (node.op.Is(OpKind::kBranch)) {
      site.takers.push_back(site.runners);
      PlaceBranch(node.op.attr("then_branch").As<Graph>(), 1, site);
      PlaceBranch(node.op.attr("else_branch").As<Graph>(), 1, site);
    } else if (const Graph* called = CalledGraph(node.op)) {
      PlaceBranch(*called, 0, site);
    } else {
      site.runners = Only(device);
    }
    for (int i = 0; i < node.inputs.size(); ++i) {
      outer.readers[node.inputs[i]] |= site.bodies.empty() ? site.runners : site.takers[i];
    }
  }

  // The parameters are the node's inputs from `first_input` on.
  void PlaceBranch(const Graph& graph, int first_input, Placement::Site& site) {
    Placement& branch = site.bodies.emplace_back(PlaceNodes(graph, site.device));
    for (int r = 0; r < graph.results.size(); ++r) Return(branch, r, Only(site.device));
    site.takers.resize(first_input + graph.parameters.size());
    for (int i = 0; i < graph.parameters.size(); ++i) {
      site.takers[first_input + i] |= ReadersOfParameter(branch, i);
    }
  }

  void PlaceLoop(const Node& node, Placement::Site& site, Placement& outer) {
    Placement cond = PlaceNodes(node.op.attr("cond").As<Graph>(), site.device);
    Placement body = PlaceNodes(node.op.attr("body").As<Graph>(), site.device);
    Return(cond, 0, site.runners);
    const int count = static_cast<int>(node.inputs.size());
    for (int i = 0; i < count; ++i) {
      if (IsInvariant(*body.graph, i)) continue;
      const int home = DeviceOf(body.graph->producer(body.graph->results[i]).op, site.device);
      cond.homes[cond.graph->parameters[i]] = home;
      body.homes[body.graph->parameters[i]] = home;
      outer.homes[node.outputs[i]] = home;
      Return(body, i, Only(home));
    }
    for (int i = 0; i < count; ++i) {
      DeviceSet& takers = site.takers.emplace_back(Only(outer.homes[node.outputs[i]]));
      if (IsInvariant(*body.graph, i)) {
        takers |= ReadersOfParameter(cond, i) | ReadersOfParameter(body, i);
      }
    }
    site.bodies.push_back(std::move(cond));
    site.bodies.push_back(std::move(body));
  }

  int64_t next_number_ = 0;
};

}  // namespace

DeviceSet NamedDevices(const Graph& graph) {
  DeviceSet devices;
  for (const Node& node : graph.nodes) devices |= NamedDevices(node.op);
  return devices;
}

const Graph* CalledGraph(const Op& op) {
  return op.def().expand ? dynamic_cast<const Graph*>(op.attr("f").object()) : nullptr;
}

Placement PlaceGraph(const Graph& graph, int device) {
  Placement placement = Placer().PlaceNodes(graph, device);
  // A result that no node computes is not worth a partition of its own.
  int any = device;
  for (const Placement::Site& site : placement.sites) {
    if (site.runners.any()) any = site.device;
  }
  for (int r = 0; r < graph.results.size(); ++r) {
    if (graph.results[r] == kNoValue) continue;
    const int home = placement.homes[graph.results[r]];
    Return(placement, r, Only(home == Placement::kEverywhere ? any : home));
  }
  return placement;
}

}  // namespace ug
