// A branch of TensorFlow 1 is whatever depends on one output of a Switch, up to a Merge. Merges
// whose branches share work become one If, or for a _SwitchN one Case.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/graph/trace.h"
#include "formats/graphdef/import/raise.h"

namespace ug::graphdef {
namespace {

// A tensor is computed only if `selector` chooses output `side` of its Switches.
struct Guard {
  Port selector;
  int side = 0;

  friend auto operator<=>(const Guard&, const Guard&) = default;
};
using Guards = std::vector<Guard>;  // Sorted.

void Include(Guards& guards, const Guards& others) {
  if (std::ranges::includes(guards, others)) return;
  Guards both;
  std::ranges::set_union(guards, others, std::back_inserter(both));
  guards = std::move(both);
}

bool NeverHold(const Guards& guards) {
  return std::ranges::adjacent_find(guards, {}, &Guard::selector) != guards.end();
}

// -1 if the selector has no say.
int SideOf(const Guards& guards, Port selector) {
  const auto found = std::ranges::find(guards, selector, &Guard::selector);
  return found == guards.end() ? -1 : found->side;
}

bool IsSwitch(const Vertex& vertex) { return vertex.op == "Switch" || vertex.op == "_SwitchN"; }

// What a Merge's branches read from outside.
struct Boundary {
  std::set<Port> inputs;
  std::set<int> controls;
};

class BranchRaiser {
 public:
  explicit BranchRaiser(Block& block) : block_(block), guards_(block.vertices.size()) {}

  Status Run() {
    UG_ASSIGN_OR_RETURN(const std::vector<int> order, SortVertices(block_, ClosesLoop));
    for (const int v : order) {
      if (block_.vertices[v].op == "Merge") {
        GuardMerge(v);
      } else {
        GuardVertex(v);
      }
      if (guards_[v].size() > kMaxNesting) {
        return block_.Error(v, "is inside more than ", kMaxNesting, " branches");
      }
      Vertex& vertex = block_.vertices[v];
      vertex.inner = vertex.inner || !guards_[v].empty() || IsSwitch(vertex);
    }
    // The innermost first, so that an outer branch holds them as single vertices.
    for (auto group = merges_.rbegin(); group != merges_.rend(); ++group) {
      RaiseGroup(group->first.second, group->second);
    }
    return OkStatus();
  }

 private:
  Port SelectorOf(const Vertex& vertex) const { return Source(block_, vertex.inputs[1]); }

  Guards GuardsOf(Port port) const {
    Guards guards = guards_[port.vertex];
    const Vertex& vertex = block_.vertices[port.vertex];
    if (IsSwitch(vertex)) Include(guards, {{SelectorOf(vertex), port.output}});
    return guards;
  }

  void GuardVertex(int v) {
    const Vertex& vertex = block_.vertices[v];
    for (const Port& input : vertex.inputs) Include(guards_[v], GuardsOf(input));
    for (const int control : vertex.controls) Include(guards_[v], guards_[control]);
  }

  // Finds the selector that tells a Merge's inputs apart, and puts them in the order of its sides.
  void GuardMerge(int v) {
    Vertex& merge = block_.vertices[v];
    merge.controls.clear();
    std::erase_if(merge.inputs, [&](Port input) { return NeverHold(GuardsOf(input)); });
    if (merge.inputs.size() == 1) {
      merge.op = "Identity";
      return GuardVertex(v);
    }
    for (const Guard& guard : merge.inputs.empty() ? Guards() : GuardsOf(merge.inputs[0])) {
      std::map<int, Port> by_side;
      for (const Port& input : merge.inputs)
        by_side[SideOf(GuardsOf(input), guard.selector)] = input;
      const size_t count = merge.inputs.size();
      if (by_side.size() != count || by_side.begin()->first != 0 ||
          by_side.rbegin()->first != count - 1)
        continue;
      for (const auto& entry : by_side) merge.inputs[entry.first] = entry.second;
      GuardVertex(v);
      std::erase_if(guards_[v],
                    [&](const Guard& other) { return other.selector == guard.selector; });
      merges_[{guards_[v].size(), guard.selector}].push_back(v);
      return;
    }
    merge.inputs.clear();
    merge.problem = absl::UnimplementedError("its inputs are not the branches of one Switch");
  }

  bool IsInside(int v, Port selector) const {
    const Vertex& vertex = block_.vertices[v];
    return SideOf(guards_[v], selector) >= 0 ||
           (IsSwitch(vertex) && SelectorOf(vertex) == selector);
  }

  // Whether two Ifs may each have their own copy of the vertex.
  bool CostsNothing(int v, Port selector) const {
    const int source = Source(block_, {v}).vertex;
    const Vertex& vertex = block_.vertices[source];
    return vertex.op == "Const" || vertex.op == "NoOp" || !IsInside(source, selector) ||
           (IsSwitch(vertex) && SelectorOf(vertex) == selector);
  }

  // Walks back from a Merge to the edge of its branches. `shared` says of a vertex whether another
  // Merge has been there, so that the walk can stop.
  Boundary Walk(int merge, Port selector, absl::FunctionRef<bool(int)> shared, bool& is_case) {
    Boundary boundary;
    std::set<int> seen;
    std::vector<int> stack = {merge};
    const auto enters = [&](int v) {
      if (!IsInside(v, selector)) return false;
      if (seen.insert(v).second && (CostsNothing(v, selector) || !shared(v))) stack.push_back(v);
      return true;
    };
    while (!stack.empty()) {
      Vertex& vertex = block_.vertices[stack.back()];
      stack.pop_back();
      is_case = is_case || (vertex.op == "_SwitchN" && SelectorOf(vertex) == selector);
      for (const Port& input : vertex.inputs) {
        if (!enters(input.vertex)) boundary.inputs.insert(input);
      }
      // A control input from outside is left to the If as a whole.
      std::erase_if(vertex.controls, [&](int control) {
        const bool outside = !enters(control);
        if (outside) boundary.controls.insert(control);
        return outside;
      });
    }
    return boundary;
  }

  void RaiseGroup(Port selector, const std::vector<int>& merges) {
    std::vector<int> leaders(merges.size());  // A union-find over the Merges.
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](int m) {
      while (leaders[m] != m) m = leaders[m] = leaders[leaders[m]];
      return m;
    };
    std::map<int, int> first_visitor;
    std::vector<Boundary> boundaries;
    bool is_case = false;
    for (int m = 0; m < merges.size(); ++m) {
      const auto shared = [&](int v) {
        const int other = first_visitor.try_emplace(v, m).first->second;
        leaders[leader(other)] = leader(m);
        return other != m;
      };
      boundaries.push_back(Walk(merges[m], selector, shared, is_case));
    }
    std::map<int, std::pair<std::vector<int>, Boundary>> clusters;
    for (int m = 0; m < merges.size(); ++m) {
      auto& cluster = clusters[leader(m)];
      cluster.first.push_back(merges[m]);
      cluster.second.inputs.merge(boundaries[m].inputs);
      cluster.second.controls.merge(boundaries[m].controls);
    }
    for (const auto& entry : clusters)
      Replace(selector, is_case, entry.second.first, entry.second.second);
  }

  void Replace(Port selector, bool is_case, const std::vector<int>& merges,
               const Boundary& boundary) {
    const Vertex& first = block_.vertices[merges[0]];
    const Region region{&block_, {boundary.inputs.begin(), boundary.inputs.end()}};
    Vertex branch{.def = first.def,
                  .op = is_case ? "Case" : "If",
                  .inputs = region.parameters,
                  .controls = {boundary.controls.begin(), boundary.controls.end()},
                  .regions = std::vector<Region>(first.inputs.size(), region),
                  .inner = first.inner,
                  .synthetic = true};
    branch.inputs.insert(branch.inputs.begin(), selector);
    for (int k = 0; k < merges.size(); ++k) {
      Vertex& merge = block_.vertices[merges[k]];
      for (int side = 0; side < std::min(merge.inputs.size(), branch.regions.size()); ++side) {
        branch.regions[side].results.push_back(merge.inputs[side]);
      }
      merge.op = "Identity";
      merge.inputs = {{static_cast<int>(block_.vertices.size()), k}};
    }
    if (!is_case) std::ranges::reverse(branch.regions);
    guards_.push_back(Guards(guards_[merges[0]]));
    block_.vertices.push_back(std::move(branch));
  }

  Block& block_;
  std::vector<Guards> guards_;                                  // For each vertex.
  std::map<std::pair<size_t, Port>, std::vector<int>> merges_;  // By depth and selector.
};

}  // namespace

Status RaiseBranches(Block& block) { return BranchRaiser(block).Run(); }

}  // namespace ug::graphdef
