// GraphDefs as traces.

#ifndef UNIGRAD_BACKENDS_GRAPHDEF_IMPORT_IMPORT_H_
#define UNIGRAD_BACKENDS_GRAPHDEF_IMPORT_IMPORT_H_

#include <string>

#include "backends/graphdef/format/definition.h"
#include "core/graph/builder.h"

namespace ug::graphdef {

// An open trace, in which every node outside loops and branches has its name and output numbers,
// and the placeholders are parameters. A node that cannot be imported becomes an `_Unsupported`.
StatusOr<Ref<GraphBuilder>> Import(const GraphDef& graph, std::string name, Context& host);

}  // namespace ug::graphdef

#endif  // UNIGRAD_BACKENDS_GRAPHDEF_IMPORT_IMPORT_H_
