// Imports a graph with variables and tables as a pure one. The importer keeps the value that each
// has at the point that it has reached: a read stands for that, and a write replaces it.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATEFUL_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATEFUL_H_

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/graphdef/import/import.h"
#include "formats/graphdef/import/state_ops.h"

namespace ug::graphdef {

// A variable, or one of the two tensors of a table.
struct Slot {
  std::string name;
  int vertex = 0;
  TensorSpec declared;  // The dtype may be one that we lack.
  // The error for a read while it has no value.
  Status unset = absl::FailedPreconditionError("nothing has given it a value");
};

// A linked graph, with its state.
struct StatefulGraph {
  // `graph` must outlive the result.
  static StatusOr<StatefulGraph> Of(const GraphDef& graph);

  // The vertex of "node", "node:1" or "^node". -1 if there is none outside loops and branches.
  int FindVertex(std::string_view tensor) const;

  int producer = 0;
  std::deque<Block> blocks;
  std::vector<Slot> slots;
  std::map<std::string, int> slots_by_resource;  // Nodes that name one resource share it.
  std::map<std::string_view, int> vertices;
};

class StatefulImporter : public GraphDefImporter {
 public:
  StatefulImporter(GraphBuilder& builder, const StatefulGraph& graph);

  // Takes a literal for each slot, which becomes a Const of its name, or null.
  Status Begin(Inputs initial);
  // Emits the tensors of these names, and what they depend on. Passes over any other name.
  Status Emit(absl::Span<const std::string> tensors);

  // For each slot, its value now. Null if it has none and nothing has used it.
  const Outputs& values() const { return values_; }
  bool IsWritten(int slot) const { return values_[slot].get() != initial_[slot].get(); }

 protected:
  Status EmitOp(const Scope& scope, const Vertex& vertex, Inputs inputs, Outputs& outputs) override;
  Status EmitSimpleOp(const Scope& scope, const Vertex& vertex, const NodeDef& node, Inputs inputs,
                      Outputs& outputs) override;
  Status EmitRegions(Context& context, const Vertex& vertex, Inputs inputs,
                     importer::RegionEmitter emit, Outputs& outputs) override;
  void Replaced(Tensor& from, Tensor& to) override;

  // For an op on a table that has no rule, with the inputs that a rule would have.
  virtual StateOp::Values FillTable(importer::NodeReader& t, const Slot& keys, const Slot& values);
  // A tensor that fails whatever needs it, for `reason`.
  static StatusOr<TensorRef> EmitFailure(Context& context, const NodeDef& node,
                                         const Status& reason, TensorSpec spec);
  // Has a vertex of the graph itself stand for `value`.
  void Feed(int vertex, TensorRef value) { top_.values[vertex] = {std::move(value)}; }

 private:
  // What a tensor is to the ops on state. It holds the variable's value as that was at some time.
  struct Handle {
    // An op that is handed a kReference reads the variable when it runs. Identity makes a kRead of
    // one, which shares its buffer in TensorFlow, and so is also read that late.
    enum class Kind { kResource, kReference, kRead };

    int slot = 0;
    Kind kind = Kind::kResource;
    TensorRef holds;
    TensorRef tensor;  // Keeps the address from being used again.
  };

  const Handle* FindHandle(const Tensor* tensor) const;
  void AddHandle(const TensorRef& tensor, int slot, Handle::Kind kind);
  // A new tensor for the slot's value.
  Status EmitHandle(Context& context, int slot, Handle::Kind kind, Outputs& outputs);
  Status EmitVariable(const Scope& scope, const NodeDef& node, Outputs& outputs);
  Status EmitStateOp(const StateOp& op, const Scope& scope, const NodeDef& node, Inputs inputs,
                     Outputs& outputs);
  Status Assign(Emitter& e, const NodeDef& node, int slot, Expr value);
  // Leaves a failure in the slot.
  Status Spoil(Context& context, const NodeDef& node, int slot, const Status& reason);

  const StatefulGraph& graph_;
  Scope top_;
  Outputs initial_;
  Outputs values_;
  std::set<const Tensor*> unset_;  // Among `initial_`: those that stand for no value.
  HashMap<const Tensor*, Handle> handles_;
  std::map<const Vertex*, std::set<int>> carried_;  // The slots that a loop or branch has written.
};

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATEFUL_H_
