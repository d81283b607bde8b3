// From one node of TensorFlow's to our ops: the op of the same name, or else a rule. Rules are for
// what only TensorFlow's graphs have: old versions of ops, state, and arrays that grow in loops.
//
//   rules.Add("Print", [](Translation& t) { return t.input(); });
//
// Any tensor may be fed later, a Const too. So a rule never reads the values or sizes of its
// inputs, but emits ops that do, and which fold away once the feeds are known.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_TRANSLATION_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_TRANSLATION_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/context/algebra.h"
#include "core/tensor/hash_map.h"
#include "formats/graphdef/import/raise.h"
#include "formats/import/node_reader.h"

namespace ug::graphdef {

// What a rule sees.
class Translation : public importer::NodeReader {
 public:
  Translation(Context& context, const Block& block, const Vertex& vertex, const NodeDef& node,
              Inputs inputs, Outputs& outputs)
      : NodeReader(context, node, inputs, outputs), block_(block), vertex_(vertex) {}

  // The nodes that compute the inputs, looking through Identity.
  std::vector<const NodeDef*> Producers() const;

  // Sizes and indices are int32 in TensorFlow's graphs.
  Expr I32(int64_t value) { return Int(value, DType::kInt32); }
  Expr I32s(DimSpan values) { return Ints(values, DType::kInt32); }

  // `value`, for a rule that has read the integers in input i after all: feeding others fails.
  Expr RequireUnchanged(const Expr& value, int i, const char* name);

 private:
  const Block& block_;
  const Vertex& vertex_;
};

class Rules {
 public:
  struct Rule {
    std::function<void(Translation&)> translate;
    std::vector<std::string> outputs;
  };

  static const Rules& Get();
  const Rule* Find(std::string_view op) const;

  // Each of `ops`, which spaces separate, has one output, or those that `outputs` names likewise.
  void Add(const char* ops, Expr (*translate)(Translation&));
  void Add(const char* ops, const char* outputs, void (*translate)(Translation&));

 private:
  HashMap<std::string, Rule> rules_;
};

// One for each file in rules/.
void AddListRules(Rules& rules);
void AddMatrixRules(Rules& rules);
void AddRandomRules(Rules& rules);
void AddSparseRules(Rules& rules);
void AddStateRules(Rules& rules);
void AddVersionRules(Rules& rules);

// The op that does the same as `op`, with the same operands.
std::string_view CurrentName(std::string_view op);
// Our record of an op of TensorFlow's, or null.
const OpDef* RecordOf(std::string_view op);
// Empty for an unknown op. The name of a sole output means nothing.
std::vector<std::string> OutputNames(std::string_view op);

// Emits what the vertex stands for. `node` is its definition, with any parameters filled in, and
// `producer` is the graph's version.
Status Translate(Context& context, const Block& block, const Vertex& vertex, const NodeDef& node,
                 int producer, Inputs inputs, Outputs& outputs);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_TRANSLATION_H_
