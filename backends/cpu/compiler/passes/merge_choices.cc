// A large array that only chooses between two small ones by a mask, as a one-hot array does, stays
// such a choice under elementwise ops with other small arrays. Those ops then run on the small
// ones.

#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "core/context/algebra.h"

namespace ug {
namespace {

// Rewrites one elementwise op with a result of `size` elements.
class Chooser : public Emitter {
 public:
  Chooser(GraphBuilder& builder, int64_t size) : Emitter(builder), builder_(builder), size_(size) {}

  // Absent unless each input is small, or a choice by one and the same mask.
  Expr Merged(const Op& op, Inputs inputs) {
    // A small condition would turn two numbers into two arrays.
    if (op.Is("SelectV2") && IsSmall(*inputs[0])) return {};
    std::vector<Expr> yes, no;
    bool saves = false;
    for (Tensor* input : inputs) {
      const Node* node = ProducerIn(builder_, *input);
      const auto in = [&](int i) { return builder_.graph().values[node->inputs[i]].get(); };
      if (IsSmall(*input)) {
        yes.emplace_back(*this, input);
        no.emplace_back(*this, input);
      } else if (input->dtype() == DType::kBool
                     ? Chooses(input)
                     : node != nullptr && node->op.Is("Cast") && Chooses(in(0))) {
        saves = saves || input != mask_;
        yes.push_back(Scalar(1, input->dtype()));
        no.push_back(Scalar(0, input->dtype()));
      } else if (node != nullptr && node->op.Is("SelectV2") && IsSmall(*in(1)) && IsSmall(*in(2)) &&
                 Chooses(in(0))) {
        saves = true;
        yes.emplace_back(*this, in(1));
        no.emplace_back(*this, in(2));
      } else {
        return {};
      }
    }
    if (!saves) return {};
    const Expr chosen = Apply(op, OperandsOf(yes));
    return Select(Expr(*this, mask_), chosen, Apply(op, OperandsOf(no)));
  }

 private:
  bool IsSmall(const Tensor& x) const { return x.spec().is_static() && x.size() * 16 <= size_; }

  bool Chooses(Tensor* mask) {
    if (mask->dtype() != DType::kBool || mask->size() != size_) return false;
    if (mask_ == nullptr) mask_ = mask;
    return mask == mask_;
  }

  GraphBuilder& builder_;
  const int64_t size_;
  Tensor* mask_ = nullptr;
};

}  // namespace

StatusOr<GraphRef> MergeChoices(const Graph& graph, Evaluator& evaluator) {
  constexpr int64_t kLeastSize = 1 << 14;
  const auto is_large = [&](const Node& node) {
    return node.op.def().elementwise() && graph.values[node.outputs[0]]->size() >= kLeastSize;
  };
  const auto makes_choice = [&](const Node& node) {
    return is_large(node) && graph.spec(node.inputs[0]).dtype == DType::kBool;
  };
  if (std::ranges::none_of(graph.nodes, makes_choice)) return GraphRef(&graph);
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) {
    if (is_large(node) && CannotFail(graph, node) &&
        graph.spec(node.outputs[0]).dtype != DType::kBool) {
      const Tensor& result = *graph.values[node.outputs[0]];
      Chooser chooser(builder, result.size());
      Expr merged = chooser.Merged(node.op, inputs);
      UG_RETURN_IF_ERROR(chooser.status());
      if (merged && merged.shape() == result.shape()) {
        outputs.push_back(std::move(merged).ref());
        return OkStatus();
      }
    }
    return builder.Execute(node.op, inputs, outputs);
  };
  return Rewrite(graph, evaluator, rewrite);
}

}  // namespace ug
