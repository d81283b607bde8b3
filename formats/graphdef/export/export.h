// Graphs as GraphDefs of stock TensorFlow ops.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_EXPORT_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_EXPORT_H_

#include <string>
#include <vector>

#include "core/context/context.h"
#include "core/graph/builder.h"
#include "formats/graphdef/format/definition.h"

namespace ug::graphdef {

struct Exported {
  GraphDef graph;
  std::vector<std::string> notes;  // What was lost on the way, a sentence each.
};

// What the results need, for arguments like `signature`. The inputs are "input_0", ... unless they
// have names, and the outputs "output_0", ... Captured tensors become constants.
StatusOr<Exported> ExportFunction(const Closure& closure, absl::Span<const TensorSpec> signature,
                                  Evaluator& evaluator);

// Every node, under its name.
StatusOr<Exported> ExportGraph(GraphBuilder& builder);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_EXPORT_H_
