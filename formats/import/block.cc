#include "formats/import/block.h"

namespace ug::importer {

Port Source(const Block& block, Port port) {
  while (true) {
    const Vertex& vertex = block.vertices[port.vertex];
    if (vertex.op != "Identity" || vertex.inputs.size() != 1 || !vertex.gradient.empty())
      return port;
    port = vertex.inputs[0];
  }
}

StatusOr<std::vector<int>> SortVertices(const Block& block, EdgeTest closes_loop) {
  enum class State { kNew, kOpen, kDone };
  struct Visit {
    int vertex;
    size_t edge = 0;
  };
  std::vector<State> states(block.vertices.size(), State::kNew);
  std::vector<int> order;
  std::vector<Visit> stack;
  for (int root = 0; root < block.vertices.size(); ++root) {
    if (states[root] == State::kNew) stack.push_back({root});
    while (!stack.empty()) {
      const int v = stack.back().vertex;
      const size_t edge = stack.back().edge++;
      const Vertex& vertex = block.vertices[v];
      states[v] = State::kOpen;
      if (edge == vertex.inputs.size() + vertex.controls.size()) {
        states[v] = State::kDone;
        order.push_back(v);
        stack.pop_back();
        continue;
      }
      const int from = edge < vertex.inputs.size() ? vertex.inputs[edge].vertex
                                                   : vertex.controls[edge - vertex.inputs.size()];
      if (closes_loop(block.vertices[from], vertex)) continue;
      if (states[from] == State::kOpen) {
        return block.Error(v, "is in a cycle, through its input '", block.vertices[from].def->name,
                           "'");
      }
      if (states[from] == State::kNew) stack.push_back({from});
    }
  }
  return order;
}

}  // namespace ug::importer
