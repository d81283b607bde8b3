// Finds the nodes and values of a graph by name.

#ifndef UNIGRAD_CORE_GRAPH_LOOKUP_H_
#define UNIGRAD_CORE_GRAPH_LOOKUP_H_

#include <string>
#include <string_view>

#include "core/graph/graph.h"
#include "core/tensor/hash_map.h"

namespace ug {

// For one graph, whose nodes may be added to, moved or renamed between calls. For one thread.
class NameIndex {
 public:
  explicit NameIndex(const Graph& graph) : graph_(graph) {}

  // The index of a node. An unknown name is NOT_FOUND, with the nearest ones in the message.
  StatusOr<int> FindNode(const char* user, std::string_view name);

  // The value called "node:1", or "node" for the first output.
  StatusOr<int> FindValue(const char* user, std::string_view name);

 private:
  // Indexes the nodes that are new, and returns what it has for `name` if that is still right, or
  // -1.
  int Recall(const std::string& name);

  const Graph& graph_;
  HashMap<std::string, int> nodes_;
  int num_indexed_ = 0;
};

// Which output of its node a value is.
int OutputIndex(const Graph& graph, int value);

// "node:0".
std::string ValueName(const Graph& graph, int value);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_LOOKUP_H_
