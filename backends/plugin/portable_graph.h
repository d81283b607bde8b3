// Prepares a graph for a runtime that is not ours.

#ifndef UNIGRAD_BACKENDS_PLUGIN_PORTABLE_GRAPH_H_
#define UNIGRAD_BACKENDS_PLUGIN_PORTABLE_GRAPH_H_

#include "core/passes/rewrite.h"

namespace ug {

// Whether the runtime takes a composite as it is.
using KeepsComposite = absl::FunctionRef<StatusOr<bool>(const Op&, Inputs)>;

// The graph, and its bodies, traced anew for `signature`. Composites are expanded unless they are
// kept, known values become Consts, and names, placements and Identity ops go.
StatusOr<GraphRef> PortableGraph(Context& host, const Graph& graph,
                                 absl::Span<const TensorSpec> signature, KeepsComposite keeps);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_PLUGIN_PORTABLE_GRAPH_H_
