// GraphDefs as traces.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_

#include <string>

#include "formats/graphdef/import/raise.h"
#include "formats/import/control.h"
#include "formats/import/importer.h"

namespace ug::graphdef {

// An open trace, in which every node outside loops and branches has its name and output numbers,
// and the placeholders are parameters. A node that cannot be imported becomes an `_Unsupported`.
StatusOr<Ref<GraphBuilder>> Import(const GraphDef& graph, std::string name, Evaluator& evaluator);

// What each vertex stands for in a graph with no state. `producer` is the graph's version.
class GraphDefImporter : public importer::Importer {
 public:
  GraphDefImporter(GraphBuilder& builder, int producer) : Importer(builder), producer_(producer) {
    builder.ConjugateGradients();
  }

 protected:
  TensorSpec GuessOutput(const Vertex& vertex, int k) const override;
  absl::Span<const Port> ReadInputs(const Vertex& vertex) const override;
  Status EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs, Outputs& outputs) override;

  // The two kinds of vertex. `node` is the definition, with any parameters filled in.
  virtual Status EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node,
                              Inputs inputs, Outputs& outputs);
  virtual Status EmitRegions(Context& context, const Vertex& vertex, Inputs inputs,
                             importer::RegionEmitter emit, Outputs& outputs) {
    return EmitControlFlow(context, vertex, inputs, emit, outputs);
  }

 private:
  TensorSpec PlaceholderSpec(const NodeDef& node, DType dtype) const;
  static Status EmitConstant(const Scope& scope, const NodeDef& node, Outputs& outputs);

  const int producer_;
};

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_IMPORT_H_
