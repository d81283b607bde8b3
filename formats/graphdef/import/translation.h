// From one node of TensorFlow's to our ops: the op of the same name, or else a rule.
//
//   rules.Add("TanhGrad", [](Translation& t) { return t.input(1) * (1 - Square(t.input(0))); });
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
#include "formats/graphdef/import/block.h"
#include "formats/graphdef/import/unknown_attributes.h"

namespace ug::graphdef {

// What a rule sees.
class Translation : public Emitter {
 public:
  Translation(Context& context, const Block& block, const Vertex& vertex, const NodeDef& node,
              Inputs inputs, Outputs& outputs)
      : Emitter(context),
        block_(block),
        vertex_(vertex),
        node_(node),
        inputs_(inputs),
        outputs_(outputs) {}

  const NodeDef& node() const { return node_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  // Fails if there is no such input.
  Expr input(int i = 0);
  std::vector<Expr> inputs(int first = 0);
  // The nodes that compute the inputs, looking through Identity.
  std::vector<const NodeDef*> Producers() const;

  // An attribute, or `otherwise`. Bools and dtypes count as integers. Each of these fails on a
  // value of another kind.
  int64_t IntAttr(std::string_view name, int64_t otherwise);
  double FloatAttr(std::string_view name, double otherwise);
  std::string StringAttr(std::string_view name, const char* otherwise);
  // Unknown if absent.
  Shape ShapeAttr(std::string_view name);
  // Fails if absent.
  DType TypeAttr(std::string_view name);
  bool channels_first() { return StringAttr("data_format", "NHWC").starts_with("NC"); }

  // One of our ops, with those of the node's attributes that it has.
  Op OpLikeNode(const OpDef& def);
  // The attributes that any of the above have looked for.
  const std::vector<SoughtAttribute>& sought() const { return sought_; }

  // Sizes and indices are int32 in TensorFlow's graphs.
  Expr I32(int64_t value) { return Int(value, DType::kInt32); }
  Expr I32s(DimSpan values) { return Ints(values, DType::kInt32); }

  void Output(Expr value) { outputs_.push_back(std::move(value).ref()); }
  Expr Refuse(const std::string& why) { return Fail(absl::UnimplementedError(why)); }

  // `value`, computed so that the run fails unless all the `conditions` hold. The message has the
  // op, the node, `complaint` and the elements of what is `shown`.
  Expr Require(const Expr& value, const Expr& conditions, const std::string& complaint,
               const std::vector<Expr>& shown = {});
  // `value`, for a rule that has read the integers in input i after all: feeding others fails.
  Expr RequireUnchanged(const Expr& value, int i, const char* name);

 private:
  // Null if it is absent, or if it is none of `kinds`, which fails.
  const AttrValue* Find(std::string_view name, std::initializer_list<AttrValue::Kind> kinds,
                        const char* wanted);

  const Block& block_;
  const Vertex& vertex_;
  const NodeDef& node_;
  Inputs inputs_;
  Outputs& outputs_;
  std::vector<SoughtAttribute> sought_;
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
void AddArrayRules(Rules& rules);
void AddGradientRules(Rules& rules);
void AddImageRules(Rules& rules);
void AddListRules(Rules& rules);
void AddMathRules(Rules& rules);
void AddRandomRules(Rules& rules);
void AddStateRules(Rules& rules);

// TensorFlow writes x[i] as a StridedSlice. If `slice` is that, with an i that only the run can
// tell, this emits it as a gather, which loops run much faster. Otherwise it is absent.
Expr RowAsGather(Translation& t, const Op& slice);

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

// Shape arithmetic for rules, in int32 and at run time.
inline Expr Sizes(const Expr& x) { return Apply<"Shape">({x}); }
// Element i of a vector; from the end if negative.
Expr Element(const Expr& vector, int64_t i);
inline Expr SizeAt(const Expr& x, int64_t axis) { return Element(Sizes(x), axis); }
// The vector from position `first`, a scalar, on.
Expr From(const Expr& vector, const Expr& first);
// One vector of scalars and vectors; what is of unknown rank counts as a vector.
Expr Joined(const std::vector<Expr>& parts);
// 0, 1, ..., count - 1.
Expr Count(const Expr& count);
// Whether low <= x <= high, where `low` is a number.
Expr Within(const Expr& x, double low, const Expr& high);

// x / y, but 0 wherever x is 0. It has the quotient's slopes wherever that is defined.
Expr Xdivy(const Expr& x, const Expr& y);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_TRANSLATION_H_
