// Grows each matrix product forwards, through what can be done to its sums before they are stored,
// and backwards, through views of its operands.

#include <cmath>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/passes/patterns.h"
#include "backends/cpu/compiler/products/steps.h"
#include "backends/cpu/kernels/elementwise.h"
#include "core/passes/node_facts.h"

namespace ug {
namespace {

using enum Product::Role;
using enum cpu::MicroOp;

// Many products may read from one long chain of views, which would take quadratic time.
constexpr int kMostViews = 8;
// So would a long chain of readers, since each try copies the names of those before it.
constexpr int kMostReaders = 16;

// A product and the chain of nodes that it has taken in so far.
class Fusion {
 public:
  Fusion(const Graph& graph, const Node& node)
      : graph_(&graph),
        last_(&node),
        name_(node.op.type()),
        values_{node.inputs[0], node.inputs[1]},
        product_(shape(node.inputs[0]), node.op.Bool("transpose_a") || node.op.Bool("adj_x"),
                 shape(node.inputs[1]), node.op.Bool("transpose_b") || node.op.Bool("adj_y"),
                 shape(node.outputs[0])) {}

  const Node& last() const { return *last_; }

  // Takes in the reader of the result. After a failure the fusion is unusable.
  bool Absorb(const Node& node) {
    if (node.outputs.size() != 1) return false;
    const int value = std::exchange(last_, &node)->outputs[0];
    if (shape(node.outputs[0]).size() != shape(value).size()) return false;
    const Op& op = node.op;
    if (op.Is("Reshape")) return StaticLayout(*graph_, node).has_value();
    absl::StrAppend(&name_, ", ", op.type());
    const bool first = node.inputs[0] == value;
    if (op.Is("Transpose")) return StaticLayout(*graph_, node) && Permute(node);
    const cpu::MicroOp micro_op = PrimitiveOf(*graph_, node).micro_op;
    if (micro_op == kReluGrad) return first && Attach(kMask, node.inputs[1]);
    if (product_.relu || product_.has[kMask]) return false;
    if (micro_op == kRelu) return product_.relu = true;
    if (micro_op == kAdd) return Add(OtherInput(node, value));
    if (micro_op == kSub) return !first && Scale(-1) && Add(node.inputs[0]);
    if (micro_op == kNeg) return Scale(-1);
    if (micro_op == kMul) return Scale(Constant(OtherInput(node, value)));
    // Only a power of two has an exact reciprocal.
    int exponent = 0;
    return micro_op == kDiv && first && std::frexp(Constant(node.inputs[1]), &exponent) == 0.5 &&
           Scale(1 / Constant(node.inputs[1]));
  }

  // Reads an operand from as far up its chain of views as leaves its rows or columns consecutive.
  void FoldViews(Product::Role role, const Patterns& patterns) {
    Product deeper = product_;
    for (int depth = 0, value = values_[role]; depth < kMostViews; ++depth) {
      const Node& node = graph_->producer(value);
      const std::optional<Layout> layout = StaticLayout(*graph_, node);
      if (!layout || patterns.IsTaken(node) ||
          !deeper.Redirect(role, shape(value).dims(), *layout)) {
        return;
      }
      value = node.inputs[0];
      if (deeper.IsConsecutive(role, deeper.terms()) ||
          deeper.IsConsecutive(role, role == kLeft ? deeper.rows() : deeper.columns())) {
        product_ = deeper;
        values_[role] = value;
      }
    }
  }

  Ref<const Step> MakeStep() const {
    return ProductStep::Make(product_, graph_->spec(last_->outputs[0]), "Product(" + name_ + ")");
  }

  ValueIds Inputs() const {
    ValueIds inputs;
    for (int role = 0; role < Product::kResult; ++role) {
      if (product_.has[role]) inputs.push_back(values_[role]);
    }
    return inputs;
  }

 private:
  const Shape& shape(int value) const { return graph_->spec(value).shape; }

  // NaN unless the value is one constant.
  double Constant(int value) const { return FloatOrNan(graph_->constant(value)); }

  bool HasAddends() const { return product_.has[kAddend] || product_.has[kBias]; }

  // Partial sums are scaled one by one, so a factor above 1 could make inf - inf of some that
  // cancel. Two factors could underflow together where they do not in turn.
  bool Scale(double factor) {
    const bool alone = std::abs(product_.alpha) == 1 || std::abs(factor) == 1;
    product_.alpha *= factor;
    return alone && !HasAddends() && std::abs(factor) <= 1;
  }

  bool Attach(Product::Role role, int value) {
    values_[role] = value;
    return !product_.has[role] && product_.Attach(role, shape(value), shape(last_->outputs[0])) &&
           product_.IsConsecutive(role, product_.columns());
  }

  // A row that is the same throughout is a bias, which leaves room for an addend.
  bool Add(int value) {
    const bool row = shape(value).size() == product_.columns().size && !product_.has[kBias];
    return Attach(row ? kBias : kAddend, value);
  }

  // Stores each sum where the transposition would put it.
  bool Permute(const Node& node) {
    const Dims steps = StridesOf(shape(node.outputs[0]).dims());
    const Dims order = graph_->constant(node.inputs[1])->Ints();
    const auto rank = static_cast<int64_t>(order.size());
    Layout places = {0, Dims(rank)};
    for (int i = 0; i < rank; ++i) places.strides[(order[i] + rank) % rank] = steps[i];
    if (!product_.Redirect(kResult, shape(node.inputs[0]).dims(), places)) return false;
    if (product_.IsConsecutive(kResult, product_.columns())) return true;
    product_.SwapSides();
    std::swap(values_[kLeft], values_[kRight]);
    return product_.IsConsecutive(kResult, product_.columns()) && !HasAddends() &&
           !product_.has[kMask];
  }

  const Graph* graph_;
  const Node* last_;
  std::string name_;
  Product::ByRole<int> values_;
  Product product_;
};

}  // namespace

StatusOr<GraphRef> FuseProducts(const Graph& graph, Evaluator& evaluator) {
  Patterns patterns(graph);
  for (const Node* node : patterns.Find({"MatMul", "BatchMatMulV2"})) {
    Fusion fusion(graph, *node);
    for (int taken = 0; taken < kMostReaders; ++taken) {
      const Node* next = patterns.Next(fusion.last());
      Fusion longer = fusion;
      if (next == nullptr || !longer.Absorb(*next)) break;
      fusion = std::move(longer);
    }
    fusion.FoldViews(kLeft, patterns);
    fusion.FoldViews(kRight, patterns);
    patterns.Replace(*node, fusion.last(), fusion.MakeStep(), fusion.Inputs());
  }
  return patterns.Finish(evaluator);
}

}  // namespace ug
