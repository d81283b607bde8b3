// How ops become StableHLO. Each file families/NAME.cc defines `void AddNameRules(RuleTable&)`, and
// the build finds it by its file name. Every primitive has a rule there, or a reason for none.
//
// A rule sees a node whose shapes are all known and have passed the shape rule. So it checks only
// what depends on the elements of its inputs.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_LOWERING_H_
#define UNIGRAD_BACKENDS_STABLEHLO_LOWERING_H_

#include <functional>

#include "backends/stablehlo/arithmetic.h"
#include "backends/stablehlo/movement.h"
#include "backends/stablehlo/writer.h"
#include "core/ops/geometry/sizes.h"

namespace ug::hlo {

// What a rule sees.
class Lowering {
 public:
  Lowering(Writer& writer, const Graph& graph, const Node& node, const Items& items, bool widens)
      : writer_(writer), graph_(graph), node_(node), items_(items), widens_(widens) {}

  Writer& writer() const { return writer_; }
  Builder& builder() const { return writer_.builder(); }
  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }
  const Op& op() const { return node_.op; }

  int num_inputs() const { return static_cast<int>(node_.inputs.size()); }
  Item item(int i) const { return writer_.Read(graph_, items_, node_.inputs[i]); }
  // A narrow float arrives in the dtype that it computes in, unless the rule takes it as it is.
  Value input(int i) const;
  // The inputs from `first`, short of `end`.
  Values inputs(int first, int end) const;
  // What the graph has for input i. Its value is known if it is an axis, a size or the like.
  const Tensor& traced(int i) const { return *graph_.values[node_.inputs[i]]; }
  Dims Ints(int i) const { return traced(i).size() == 0 ? Dims() : traced(i).value()->Ints(); }
  // Input i as one of `rank` axes.
  int Axis(int i, int rank) const { return WrapAxis(Ints(i)[0], rank); }

  // Of output i. The dtype is the one to compute it in.
  const TensorSpec& spec(int i = 0) const { return graph_.spec(node_.outputs[i]); }
  const Dims& dims(int i = 0) const { return spec(i).shape.dims(); }
  DType dtype(int i = 0) const { return Computed(spec(i).dtype); }
  Value Zeros(int i = 0) const { return Filled(builder(), dtype(i), dims(i), 0); }

  // Declares the next output. A tensor is converted to the output's dtype.
  void Output(Item item) { outputs_.push_back(std::move(item)); }
  const Items& outputs() const { return outputs_; }

  // Makes it an error of the run if an element of `holds` is false.
  void Require(const Value& holds, const std::string& otherwise) const;
  // The same for indices into an axis of `size`.
  void RequireIndices(const Value& indices, int64_t size) const;

  // Leaves the node to the host. The result is for the rule to return.
  Item Refuse(const std::string& reason);
  // Whether `status` is OK; otherwise it is the outcome.
  bool Check(const Status& status);
  const Status& status() const { return status_; }

 private:
  DType Computed(DType dtype) const {
    return widens_ && IsFloat(dtype) ? ComputesIn(dtype) : dtype;
  }

  Writer& writer_;
  const Graph& graph_;
  const Node& node_;
  const Items& items_;
  const bool widens_;
  Items outputs_;
  Status status_;
};

struct Rule {
  // Integer inputs, beside the op's indices, that need not be constants.
  Rule& Variable(Dims inputs) {
    variable_inputs = std::move(inputs);
    return *this;
  }
  // The rule takes narrow floats as they are, as that of an op that only moves elements does.
  Rule& AsTheyAre() {
    widens = false;
    return *this;
  }

  std::function<void(Lowering&)> lower;
  const char* reason = nullptr;  // Why there is none.
  Dims variable_inputs;
  bool widens = true;
};

class RuleTable {
 public:
  static const RuleTable& Get();

  // Null for a custom op, and for a composite that is left to its parts.
  const Rule* Find(const OpDef& def) const;

  // For an op with one output.
  Rule& Add(const std::string& op, std::function<Item(Lowering&)> lower);
  // For one that declares its outputs.
  Rule& AddMany(const std::string& op, std::function<void(Lowering&)> lower);
  // For one that runs on the host.
  void Leave(const std::string& op, const char* reason);

 private:
  RuleTable();
  Rule& At(const std::string& op);

  std::map<const OpDef*, Rule> rules_;
};

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_LOWERING_H_
