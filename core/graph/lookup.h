// Finds the nodes and values of a graph by name.

#ifndef UNIGRAD_CORE_GRAPH_LOOKUP_H_
#define UNIGRAD_CORE_GRAPH_LOOKUP_H_

#include <string>
#include <string_view>

#include "core/graph/graph.h"

namespace ug {

// The index of a node. An unknown name is NOT_FOUND, with the nearest ones in the message.
StatusOr<int> FindNode(const char* user, const Graph& graph, std::string_view name);

// The value called "node:1", or "node" for the first output.
StatusOr<int> FindValue(const char* user, const Graph& graph, std::string_view name);

// Which output of its node a value is.
int OutputIndex(const Graph& graph, int value);

// "node:0".
std::string ValueName(const Graph& graph, int value);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_LOOKUP_H_
