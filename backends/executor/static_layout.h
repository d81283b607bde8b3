// What a view op selects, worked out while compiling.

#ifndef UNIGRAD_BACKENDS_EXECUTOR_STATIC_LAYOUT_H_
#define UNIGRAD_BACKENDS_EXECUTOR_STATIC_LAYOUT_H_

#include <optional>

#include "backends/kernels/kernel.h"
#include "core/graph/graph.h"

namespace ug {

// The node's output as elements of its input 0. Nothing unless it is a view or a reshape of known
// shapes whose other inputs are constants.
std::optional<Layout> StaticLayout(const Graph& graph, const Node& node);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EXECUTOR_STATIC_LAYOUT_H_
