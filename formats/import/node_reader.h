// What a format's rule for one node works with: the node's inputs and attributes, each checked as
// it is read, and a place for its outputs.

#ifndef UNIGRAD_FORMATS_IMPORT_NODE_READER_H_
#define UNIGRAD_FORMATS_IMPORT_NODE_READER_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/context/expr.h"
#include "formats/import/node_def.h"

namespace ug::importer {

// An attribute that has been looked for, and a kind that it may be of.
struct SoughtAttribute {
  std::string name;
  AttrValue::Kind kind;
};

class NodeReader : public Emitter {
 public:
  NodeReader(Context& context, const NodeDef& node, Inputs inputs, Outputs& outputs)
      : Emitter(context), node_(node), inputs_(inputs), outputs_(outputs) {}

  const NodeDef& node() const { return node_; }
  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  // Fails if there is no such input.
  Expr input(int i = 0);
  std::vector<Expr> inputs(int first = 0);

  // An attribute, or `otherwise`. Bools and dtypes count as integers. Each of these fails on a
  // value of another kind.
  int64_t IntAttr(std::string_view name, int64_t otherwise);
  double FloatAttr(std::string_view name, double otherwise);
  std::string StringAttr(std::string_view name, const char* otherwise);
  // Unknown if absent.
  Shape ShapeAttr(std::string_view name);
  // Fails if absent.
  DType TypeAttr(std::string_view name);

  // One of our ops, with those of the node's attributes that it has.
  Op OpLikeNode(const OpDef& def);
  // The attributes that any of the above have looked for.
  const std::vector<SoughtAttribute>& sought() const { return sought_; }

  void Output(Expr value) { outputs_.push_back(std::move(value).ref()); }
  void OutputAll(const std::vector<Expr>& values) {
    for (const Expr& value : values) Output(value);
  }
  Expr Refuse(const std::string& why) { return Fail(absl::UnimplementedError(why)); }

  // `value`, computed so that the run fails unless all the `conditions` hold. The message has the
  // op, the node, `complaint` and the elements of what is `shown`.
  Expr Require(const Expr& value, const Expr& conditions, const std::string& complaint,
               const std::vector<Expr>& shown = {});

 private:
  // Null if it is absent, or if it is none of `kinds`, which fails.
  const AttrValue* Find(std::string_view name, std::initializer_list<AttrValue::Kind> kinds,
                        const char* wanted);

  const NodeDef& node_;
  Inputs inputs_;
  Outputs& outputs_;
  std::vector<SoughtAttribute> sought_;
};

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_NODE_READER_H_
