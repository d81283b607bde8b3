// Which constants of a frozen graph are its trainable weights.

#ifndef UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_
#define UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_

#include <vector>

#include "core/graph/graph.h"

namespace ug::importer {

// The Const nodes that hold floats and are neither scalars nor the statistics of a normalisation.
std::vector<const Node*> FindWeights(const Graph& graph);

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_WEIGHTS_H_
