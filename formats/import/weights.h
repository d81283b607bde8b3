// Which constants of a frozen graph are its trainable weights.

#ifndef UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_
#define UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_

#include <vector>

#include "core/graph/graph.h"

namespace ug::importer {

// The Const nodes that hold floats which a gradient can reach or nothing reads, other than scalars,
// masks and the statistics of normalisations. A format may know of more values that are `fixed`.
std::vector<const Node*> FindWeights(const Graph& graph, absl::Span<const int> fixed = {});

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_
