// Writes the nodes of a graph of stock ops, which all have names, as NodeDefs.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_NODE_WRITER_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_NODE_WRITER_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/graph.h"
#include "formats/graphdef/format/definition.h"

namespace ug::graphdef {

// A function has arguments in place of placeholders, and refers to outputs by name.
enum class Level { kTop, kFunction };

// Puts a subgraph into the function library, and gives its name there.
using AddFunction = absl::FunctionRef<StatusOr<std::string>(const Graph&)>;

StatusOr<std::vector<NodeDef>> WriteNodes(const Graph& graph, Level level,
                                          AddFunction add_function);

// How an input refers to `value`.
std::string Reference(const Graph& graph, int value, Level level);

// Whether WriteNodes writes this internal op with ops of TensorFlow's that are not among ours.
bool HasCounterpart(const Op& op);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_NODE_WRITER_H_
