// GraphDefs as traces.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_

#include <string>

#include "core/graph/builder.h"
#include "formats/graphdef/format/definition.h"

namespace ug::graphdef {

// An open trace, in which every node outside loops and branches has its name and output numbers,
// and the placeholders are parameters. A node that cannot be imported becomes an `_Unsupported`.
StatusOr<Ref<GraphBuilder>> Import(const GraphDef& graph, std::string name, Evaluator& evaluator);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_
