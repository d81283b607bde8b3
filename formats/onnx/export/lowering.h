// How ops become ONNX nodes. Every primitive has a rule in a file of families/, or a reason there
// for none. A rule sees a node that has passed the shape rule, and does no arithmetic on a narrow
// dtype. Any size may be unknown.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_LOWERING_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_LOWERING_H_

#include <functional>
#include <map>
#include <set>

#include "core/graph/graph.h"
#include "formats/onnx/export/item.h"
#include "formats/onnx/export/movement.h"

namespace ug::onnx::writing {

// Writes graphs. It goes on past a node that it cannot write, to find all of them.
class Writer {
 public:
  explicit Writer(Builder& builder) : builder_(builder) {}

  Builder& builder() const { return builder_; }

  // Adds the nodes of `graph` to the current block, and returns its results other than null ones.
  Items WriteGraph(const Graph& graph, const Items& arguments);

  void Refuse(const Op& op, const std::string& reason) { refused_[reason].insert(op.type()); }
  // One error for all that was refused.
  Status status() const;

 private:
  Items WriteNode(const Graph& graph, const Node& node, const Items& inputs);

  Builder& builder_;
  std::map<std::string, std::set<std::string>> refused_;
};

// What a rule sees.
class Lowering {
 public:
  Lowering(Writer& writer, const Graph& graph, const Node& node, const Items& inputs, int part)
      : writer_(writer), graph_(graph), node_(node), inputs_(inputs), part_(part) {}

  Writer& writer() const { return writer_; }
  Builder& builder() const { return writer_.builder(); }
  const Op& op() const { return node_.op; }

  int num_inputs() const { return static_cast<int>(inputs_.size()); }
  int num_outputs() const { return static_cast<int>(node_.outputs.size()); }
  const Item& item(int i) const { return inputs_[i]; }
  // An op that moves or adds complex numbers is written for part 0, the real one, and for part 1.
  int part() const { return part_; }
  const Value& input(int i) const { return item(i).leaves[item(i).leaves.size() > 1 ? part_ : 0]; }
  // An input that holds sizes or indices, as int64.
  Value indices(int i) const { return Convert(input(i), DType::kInt64); }
  Value Int(int64_t value) const { return builder().Int(value); }

  // These refuse the node unless they can tell. What they return then is fit only to go on with.
  int Rank(int i);
  Dims Ints(int i);
  // Input i as one of `rank` axes.
  int Axis(int i, int rank);

  // Of output i.
  const TensorSpec& spec(int i = 0) const { return graph_.spec(node_.outputs[i]); }
  void Output(Item item) { outputs_.push_back(std::move(item)); }
  const Items& outputs() const { return outputs_; }

  // Makes it an error of the run if an element of `holds` is false.
  void Require(const Value& holds, const char* complaint) const;

  // The result is for the rule to return.
  Value Refuse(const std::string& reason);
  bool refused() const { return refused_; }

 private:
  Writer& writer_;
  const Graph& graph_;
  const Node& node_;
  const Items& inputs_;
  const int part_;
  Items outputs_;
  bool refused_ = false;
};

struct Rule {
  std::function<void(Lowering&)> lower;
  bool whole = false;  // Whether it takes lists and complex numbers as items.
};

class RuleTable {
 public:
  static const RuleTable& Get();

  // Null for a custom op and for a composite.
  const Rule* Find(const OpDef& def) const;

  // For an op with one output.
  void Add(const std::string& op, Value (*formula)(const Value&));
  void Add(const std::string& op, Value (*formula)(const Value&, const Value&));
  void Add(const std::string& op, Value (*lower)(Lowering&));
  // For one that declares its outputs.
  void AddMany(const std::string& op, void (*lower)(Lowering&));
  void AddWhole(const std::string& op, void (*lower)(Lowering&));
  void Leave(const std::string& op, const char* reason);

 private:
  RuleTable();
  Rule& At(const std::string& op);

  std::map<const OpDef*, Rule> rules_;
};

// Each is in the file of families/ that has its name.
void AddControlRules(RuleTable& rules);
void AddElementwiseRules(RuleTable& rules);
void AddFourierRules(RuleTable& rules);
void AddFunctionRules(RuleTable& rules);
void AddIndexingRules(RuleTable& rules);
void AddLayoutRules(RuleTable& rules);
void AddListRules(RuleTable& rules);
void AddRandomRules(RuleTable& rules);
void AddReductionRules(RuleTable& rules);
void AddSlicingRules(RuleTable& rules);
void AddWindowRules(RuleTable& rules);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_LOWERING_H_
