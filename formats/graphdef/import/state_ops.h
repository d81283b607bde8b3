// TensorFlow's ops on variables and lookup tables, as pure functions of their values.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATE_OPS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATE_OPS_H_

#include <string_view>
#include <vector>

#include "formats/import/node_reader.h"

namespace ug::graphdef {

// Whether the op is a variable, or a table.
bool IsVariable(std::string_view op);
bool IsTable(std::string_view op);
inline bool HoldsState(std::string_view op) { return IsVariable(op) || IsTable(op); }

struct StateOp {
  using Values = std::vector<Expr>;

  int handles = 1;  // So many of the first inputs are variables or tables.
  bool writes = false;
  // Each of those stands among the rule's inputs as its value, or a table as its keys and its
  // values. The rule returns the op's outputs, or for a write the new values. It is null for an op
  // that needs more than those.
  Values (*rule)(importer::NodeReader&) = nullptr;
  bool on_table = false;
};

// Null for any other op.
const StateOp* FindStateOp(std::string_view op);

// What a table with these entries holds: the keys in order and their values, each with one further
// entry so that no search runs off the end.
StateOp::Values TableOf(const Expr& keys, const Expr& values);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_STATE_OPS_H_
