// Turns blocks into a trace, each node after those that it reads. A format derives from this, and
// says what one vertex stands for.

#ifndef UNIGRAD_FORMATS_IMPORT_IMPORTER_H_
#define UNIGRAD_FORMATS_IMPORT_IMPORTER_H_

#include <deque>
#include <vector>

#include "core/graph/builder.h"
#include "core/tensor/hash_map.h"
#include "formats/import/block.h"

namespace ug::importer {

class Importer {
 public:
  explicit Importer(GraphBuilder& builder) : builder_(builder) {}
  virtual ~Importer() = default;

  // Emits `roots` of the first block, and what they need. Every node outside loops and branches
  // keeps its name and output numbers. One that cannot be imported becomes an `_Unsupported`.
  Status Import(const std::deque<Block>& blocks, const std::vector<int>& roots);

 protected:
  // One emission of a region, or of the graph itself.
  struct Scope {
    const Block& block;
    Context& context;
    const NodeDef* caller = nullptr;  // Has the values for attributes that are parameters.
    int depth = 0;
    HashMap<int, Outputs> values;  // Of the vertices that are done.
  };

  // An error makes the vertex unsupported.
  virtual Status EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs,
                        Outputs& outputs) = 0;
  // All that can be told about output k of a vertex that is unsupported.
  virtual TensorSpec GuessOutput(const Vertex& vertex, int k) const = 0;
  // The inputs that EmitOp is given. No others are emitted for it.
  virtual absl::Span<const Port> ReadInputs(const Vertex& vertex) const { return vertex.inputs; }

  // Is told when the importer has put `to` in the place of `from`, with the same value.
  virtual void Replaced(Tensor& /*from*/, Tensor& /*to*/) {}

  // The steps of Import, which the builder's NameNodes follows.
  Status Begin(const std::deque<Block>& blocks);
  Status EmitAll(Scope& scope, const std::vector<int>& roots);

  // Ends the import, where other errors only make one node unsupported.
  Status Fatal(const Status& error);
  // For EmitOp, in a scope of the region's own.
  Status EmitRegion(Scope& scope, const Region& region, Inputs arguments, Outputs& results);
  GraphBuilder& builder() const { return builder_; }

 private:
  static TensorPointers ChecksAmong(const Scope& scope, const std::vector<int>& vertices);

  std::vector<int> Schedule(const Scope& scope, const std::vector<int>& roots) const;
  void ReportReplaced(const Outputs& from, const Outputs& to);
  Status EmitVertex(Scope& scope, int v);
  Status EmitUnsupported(Context& context, const Vertex& vertex, const Status& reason,
                         Inputs inputs, Outputs& outputs) const;
  StatusOr<Tensor*> ValueAt(const Scope& scope, Port port);

  GraphBuilder& builder_;
  int64_t budget_ = 0;  // How many more vertices may be emitted.
  Status fatal_;
};

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_IMPORTER_H_
