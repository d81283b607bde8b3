#include "core/transforms/forward/transposition.h"

namespace ug {
namespace {

// What the map multiplies its argument by is a slope, whose zeros may merely vanish. The tape would
// take it for a constant mask, whose zeros are exact.
class SlopeMarker final : public Wrapper {
 public:
  explicit SlopeMarker(Tape& tape) : Wrapper(static_cast<Context&>(tape)), tape_(tape) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    const OpDef& def = op.def();
    if (!tape_.Records(op, inputs)) return tape_.Execute(op, inputs, outputs);
    if (def.expand && (!def.gradient || (op.Is(OpKind::kCall) && !def.infer))) {
      return Expand(*this, op, inputs, outputs);
    }
    const bool scales = op.Is("Mul") && IsInexact(inputs[0]->dtype());
    if (!scales && def.routing != Routing::kMultiplies) return tape_.Execute(op, inputs, outputs);
    const int i = tape_.Tracks(*inputs[0]) ? 1 : 0;
    if (inputs[i]->literal() || tape_.Tracks(*inputs[i]) ||
        inputs[0]->dtype() != inputs[1]->dtype()) {
      return tape_.Execute(op, inputs, outputs);
    }
    if (scales) {
      const TensorRef always = Tensor::Literal(DType::kBool, 1);
      const TensorRef never = Tensor::Literal(DType::kBool, 0);
      return tape_.Execute(Op(Def<"_Chain">()),
                           {inputs[i], inputs[1 - i], always.get(), never.get()}, outputs);
    }
    Outputs operands(inputs.begin(), inputs.end());
    UG_RETURN_IF_ERROR(Refresh(tape_, operands[i]));
    UG_RETURN_IF_ERROR(tape_.Watch(*operands[i]));
    return tape_.Execute(op, Borrow(operands), outputs);
  }

 private:
  Tape& tape_;
};

}  // namespace

// A custom gradient that the tape has recorded may hold it.
Transposition::~Transposition() {
  if (tape_) tape_->Close();
}

Status Transposition::Record(Context& context, Body map, Inputs likes) {
  tape_ = New<Tape>(context, TapeOptions{.persistent = true});
  Emitter e(context);
  for (Tensor* like : likes) {
    inputs_.push_back(Identity(ZerosLike({e, like})).ref());
    UG_RETURN_IF_ERROR(e.status());
    if (kIntegers.contains(like->dtype())) continue;
    UG_RETURN_IF_ERROR(tape_->Watch(*inputs_.back()));
    if (with_reach_) tape_->Expose(*inputs_.back());
  }
  return map(*New<SlopeMarker>(*tape_), Borrow(inputs_), outputs_);
}

Status Transposition::Apply(Context& into, absl::Span<const Cotangent> vectors,
                            std::vector<Cotangent>& results) {
  TensorPointers targets;
  std::vector<Cotangent> seeds;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (!outputs_[i]) continue;
    targets.push_back(outputs_[i].get());
    seeds.push_back(vectors[i]);
  }
  return tape_->PullBack(into, targets, seeds, Borrow(inputs_), results);
}

Status Transposition::Apply(Context& into, Inputs vectors, Outputs& results) {
  TensorPointers targets, seeds;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (!outputs_[i] || vectors[i] == nullptr) continue;
    targets.push_back(outputs_[i].get());
    seeds.push_back(vectors[i]);
  }
  return tape_->Gradient(into, targets, seeds, Borrow(inputs_), results);
}

}  // namespace ug
