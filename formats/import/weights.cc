// Freezing keeps neither a variable's name nor whether it was trainable, so stored statistics are
// known by their part in a normalisation. That is a FusedBatchNormV3, or it is written out:
//
//   (x - mean) * gain + offset,  or  x * gain + (offset - mean * gain),
//
// where the gain is a power of the variance's root, perhaps times a weight.

#include "formats/import/weights.h"

#include <algorithm>

namespace ug::importer {
namespace {

bool IsOneOf(const Op& op, std::initializer_list<Name> names) {
  return std::ranges::any_of(names, [&](Name name) { return op.Is(name); });
}

bool IsSum(const Op& op) { return IsOneOf(op, {"AddV2", "Sub"}); }
bool IsProduct(const Op& op) { return IsOneOf(op, {"Mul", "RealDiv"}); }
bool IsRoot(const Op& op) { return IsOneOf(op, {"Sqrt", "Rsqrt"}); }

class Statistics {
 public:
  // `stored` says which of the parameters are constants of the graph around this one.
  Statistics(const Graph& graph, const std::vector<bool>& stored)
      : graph_(graph), values_(graph.values.size()) {
    for (int id = 0; id < values_.size(); ++id) values_[id].origin = id;
    for (int i = 0; i < stored.size(); ++i) values_[graph.parameters[i]].stored = stored[i];
    for (const Node& node : graph.nodes) Describe(node);
    for (const Node& node : graph.nodes) MarkOperands(node);
  }

  bool Contains(int id) const { return values_[id].statistic; }

 private:
  struct Value {
    int origin = 0;       // Itself, or the value that it is in another shape, dtype or sign.
    bool stored = false;  // A constant.
    bool gain = false;
    bool only_added = true;  // No op but a sum reads it.
    bool statistic = false;
  };

  Value& Origin(int id) { return values_[values_[id].origin]; }
  void Mark(int id) { Origin(id).statistic = Origin(id).stored; }

  // The input that the node passes on, at most with an epsilon added or as a floor; else -1.
  int PassedOn(const Node& node) {
    const Op& op = node.op;
    if (op.def().reshapes() || IsOneOf(op, {"BroadcastTo", "Cast", "Neg", "_After"}))
      return node.inputs[0];
    for (int i = 0; i < 2 && IsOneOf(op, {"AddV2", "Maximum"}); ++i) {
      const int epsilon = node.inputs[1 - i];
      if (Origin(epsilon).stored && graph_.spec(epsilon).shape.rank() == 0) return node.inputs[i];
    }
    return -1;
  }

  void Describe(const Node& node) {
    if (node.outputs.empty()) return;
    const Op& op = node.op;
    Value& result = values_[node.outputs[0]];
    if (const int input = PassedOn(node); input >= 0) {
      result.origin = values_[input].origin;
      return;
    }
    for (const int id : node.inputs) Origin(id).only_added = Origin(id).only_added && IsSum(op);
    if (op.Is(OpKind::kConstant)) result.stored = true;
    if (IsRoot(op)) result.gain = Origin(node.inputs[0]).stored;
    if (op.Is("Reciprocal")) result.gain = Origin(node.inputs[0]).gain;
    if (IsProduct(op)) {
      const Value& a = Origin(node.inputs[0]);
      const Value& b = Origin(node.inputs[1]);
      result.gain = (a.gain && b.stored) || (b.gain && a.stored);
    }
  }

  void MarkOperands(const Node& node) {
    const Op& op = node.op;
    if (op.Is("FusedBatchNormV3")) {
      Mark(node.inputs[3]);
      Mark(node.inputs[4]);
    }
    if (IsRoot(op)) Mark(node.inputs[0]);
    for (int i = 0; i < 2 && IsProduct(op); ++i) {
      if (!Origin(node.inputs[1 - i]).gain) continue;
      // A scale times the gain goes on to multiply x, and a mean times the gain is a shift.
      if (values_[node.outputs[0]].only_added) Mark(node.inputs[i]);
      const Node& factor = graph_.producer(values_[node.inputs[i]].origin);
      if (factor.op.Is("Sub")) Mark(factor.inputs[1]);
    }
    for (const Graph* inner : Subgraphs(op)) MarkArguments(node, *inner);
  }

  // The parameters of a subgraph are the node's last inputs.
  void MarkArguments(const Node& node, const Graph& inner) {
    const absl::Span<const int> arguments =
        absl::MakeConstSpan(node.inputs).last(inner.parameters.size());
    std::vector<bool> stored;
    for (const int id : arguments) stored.push_back(Origin(id).stored);
    const Statistics inside(inner, stored);
    for (int i = 0; i < arguments.size(); ++i) {
      if (inside.Contains(inner.parameters[i])) Mark(arguments[i]);
    }
  }

  const Graph& graph_;
  std::vector<Value> values_;
};

// What becomes of a value, or of its elements wherever they are moved.
enum Use {
  kLearns = 1,  // It has a derivative in something that is computed from the graph's inputs.
  kFactor = 2,
  kScore = 4,      // It is added to what Softmax takes.
  kUnderRoot = 8,  // It is added to what a root is taken of, as an epsilon is.
  kSetting = 16,   // An exponent, a divisor, a bound or a filling.
  kFixed = 32,
  kQuery = 64,  // It is a factor of a query or a key.
  kAngle = 128,
};

// A graph with no parameters is fed at its constants.
std::vector<bool> DependOnInputs(const Graph& graph) {
  std::vector<bool> depends(graph.values.size(), graph.parameters.empty());
  for (const Node& node : graph.nodes) {
    const bool any = node.op.Is(OpKind::kParameter) || node.op.def().stateful ||
                     std::ranges::any_of(node.inputs, [&](int id) { return depends[id]; });
    if (!any || IsOneOf(node.op, {"Shape", "ShapeN", "Size", "Rank"})) continue;
    for (const int id : node.outputs) depends[id] = true;
  }
  return depends;
}

bool IsMatrixProduct(const Op& op) { return IsOneOf(op, {"MatMul", "BatchMatMulV2"}); }

// Whether the value holds positions: integers as floats, or a range.
bool Counts(const Graph& graph, int id) {
  while (IsInexact(graph.spec(id).dtype)) {
    const Node& node = graph.producer(id);
    if (!node.op.def().views() && !node.op.Is("Cast")) return node.op.Is("Range");
    id = node.inputs[0];
  }
  return true;
}

// What a product makes of its factor `i`: the scale of an attention's scores, or the frequencies of
// a positional encoding.
int UseOfFactor(const Graph& graph, const Node& node, int i, int later,
                const std::vector<bool>& depends) {
  const bool matrices = IsMatrixProduct(node.op);
  if (!matrices && !node.op.Is("Mul")) return 0;
  const int other = node.inputs[1 - i];
  if ((later & kAngle) != 0 && Counts(graph, other)) return kFixed;
  if (!matrices) return later & kQuery;
  return (later & kScore) != 0 && depends[other] && depends[node.inputs[i]] ? kQuery : 0;
}

// What the op itself does with its input `i`, given what becomes of its outputs.
int UseOfInput(const Op& op, int i, int later) {
  if (op.def().moves() || IsOneOf(op, {"Cast", "_Default"})) return later;
  int use = later & kLearns;
  if (op.Is("Mul")) use |= kFactor;
  if (op.Is("Softmax")) use |= kScore;
  if (IsOneOf(op, {"Cos", "Sin"})) use |= kAngle;
  if (op.Is("AddV2")) use |= later & (kScore | kUnderRoot);
  if (IsRoot(op)) use |= kUnderRoot;
  if (IsOneOf(op, {"Maximum", "Minimum", "SelectV2"}) ||
      (i == 1 && IsOneOf(op, {"Pow", "RealDiv"}))) {
    use |= kSetting;
  }
  return use;
}

std::vector<int> FindUses(const Graph& graph, absl::Span<const int> fixed) {
  const std::vector<bool> depends = DependOnInputs(graph);
  std::vector<int> uses(graph.values.size());
  for (const int id : fixed) uses[id] = kFixed;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const OpDef& def = node->op.def();
    int later = 0;
    for (const int id : node->outputs) {
      if ((kInexact | DType::kVariant).contains(graph.spec(id).dtype))
        later |= uses[id] | (depends[id] ? kLearns : 0);
    }
    const int count = static_cast<int>(node->inputs.size());
    for (int i = 0; i < count && !def.not_differentiable; ++i) {
      if (!def.InputFor(i, count).differentiable) continue;
      uses[node->inputs[i]] |=
          UseOfInput(node->op, i, later) | UseOfFactor(graph, *node, i, later, depends);
    }
  }
  return uses;
}

// A mask holds zeros and one other number: 1 in a factor, and else one that Softmax takes to 0. One
// for scores that hides nothing has only zeros, as a new bias does, but that has fewer axes.
bool IsMask(const Tensor& tensor, int use) {
  constexpr double kHiding = -100;
  double other = 0;
  bool zeros = false;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double element = tensor.FloatAt(i);
    if (element != 0 && other != 0 && element != other) return false;
    zeros = zeros || element == 0;
    if (element != 0) other = element;
  }
  if (other == 0) return (use & kScore) != 0 && tensor.rank() > 2 && tensor.dims().back() > 1;
  return other <= kHiding || (other == 1 && zeros && (use & kFactor) != 0);
}

}  // namespace

std::vector<const Node*> FindWeights(const Graph& graph, absl::Span<const int> fixed) {
  const Statistics statistics(graph, {});
  const std::vector<int> uses = FindUses(graph, fixed), readers = CountUses(graph);
  std::vector<const Node*> weights;
  for (const Node& node : graph.nodes) {
    if (!node.op.Is(OpKind::kConstant)) continue;
    const int id = node.outputs[0], use = readers[id] > 0 ? uses[id] : kLearns;
    const Tensor& value = *graph.constant(id);
    if (!IsFloat(value.dtype()) || value.rank() == 0 || statistics.Contains(id)) continue;
    const bool setting = value.size() == 1 && (use & (kUnderRoot | kSetting | kQuery)) != 0;
    if ((use & (kLearns | kFixed)) == kLearns && !setting && !IsMask(value, use))
      weights.push_back(&node);
  }
  return weights;
}

}  // namespace ug::importer
