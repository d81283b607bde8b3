#include "core/transforms/forward/rules.h"

#include <algorithm>

#include "core/context/backward.h"
#include "core/ops/geometry/broadcasting.h"
#include "core/transforms/forward/transposition.h"

namespace ug {
namespace {

bool IsDifferentiableBy(const Forward& f, int i) {
  return f.op().def().InputFor(i, f.num_inputs()).differentiable;
}

// An element of an elementwise op's output is reached from its own place in any input.
Expr ReachFromAnyInput(Forward& f) {
  Expr reached;
  for (int i = 0; i < f.num_inputs(); ++i) {
    if (!f.tangent(i)) continue;
    if (!f.reach(i)) return {};
    reached = reached ? LogicalOr(reached, IsNonzero(f.reach(i))) : IsNonzero(f.reach(i));
  }
  return BroadcastTo(Cast(reached, f.output().dtype()), ShapeOf(f.output()));
}

void ApplyLinear(Forward& f) {
  const OpDef& def = f.op().def();
  const auto apply = [&](absl::FunctionRef<Expr(int)> operand) {
    std::vector<Expr> inputs(f.num_inputs());
    for (int i = 0; i < f.num_inputs(); ++i) {
      inputs[i] = IsDifferentiableBy(f, i) ? operand(i) : f.input(i);
    }
    return f.ApplyN(Op(def).CopyAttrs(f.op()), OperandsOf(inputs), std::ssize(f.outputs()));
  };
  std::vector<Expr> terms =
      apply([&](int i) { return f.tangent(i) ? f.tangent(i) : ZerosLike(f.input(i)); });
  // Reaches may be moved and added, but a negative weight could make them cancel.
  const bool moves = def.routing == Routing::kMoves || def.routing == Routing::kSelects;
  const bool stays_full = (def.views() || def.kind == OpKind::kReduction) && !f.reach(0);
  std::vector<Expr> reaches;
  for (int k = 0; k < terms.size(); ++k) {
    f.Add(k, std::move(terms[k]), [&] {
      if (!moves && def.elementwise()) return ReachFromAnyInput(f);
      if (!moves || stays_full) return Expr();
      if (reaches.empty()) {
        reaches = apply([&](int i) { return ReachOf(f.tangents()[i], f.input(i)); });
      }
      return reaches[k];
    });
  }
}

void ApplyProduct(Forward& f) {
  for (const int i : {0, 1}) {
    if (!f.tangent(i)) continue;
    f.Add(0, f.With(i, f.tangent(i)), [&] {
      std::vector<Expr> inputs(f.num_inputs());
      for (int j = 0; j < f.num_inputs(); ++j) inputs[j] = f.input(j);
      inputs[i] = ReachOf(f.tangents()[i], inputs[i]);
      inputs[1 - i] = f.tangent(1 - i) ? OnesLike(inputs[1 - i]) : Indicator(inputs[1 - i]);
      return f.Apply(Op(f.op().def()).CopyAttrs(f.op()), OperandsOf(inputs));
    });
  }
}

// The zeros of a gradient rule swap roles when a tangent goes through it. One that stops an
// infinity from above, as Square's does, makes the tangent an exact zero, but must let a NaN from
// below pass. This takes those stops out of the rule's ops, and notes them and the factors that
// absorb.
class ZeroFinder final : public Wrapper {
 public:
  ZeroFinder(Context& parent, const Tensor* tangent) : Wrapper(parent), tangent_(tangent) {}

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    const bool chain = op.Is("_Chain");
    if ((chain || op.Is("MulNoNan")) && inputs[0] == tangent_) factor = TensorRef(inputs[1]);
    if (!chain || inputs[1] != tangent_) return parent().Execute(op, inputs, outputs);
    const TensorRef never = Tensor::Literal(DType::kBool, 0);
    if (!inputs[3]->literal()) stops = TensorRef(inputs[3]);
    return parent().Execute(op, {inputs[0], inputs[1], inputs[2], never.get()}, outputs);
  }

  TensorRef factor;
  TensorRef stops;

 private:
  const Tensor* const tangent_;
};

// The term that one input of an elementwise op adds. The rule is shown that input in the shape of
// the output, and so has nothing to sum over.
class ElementwiseTerm {
 public:
  ElementwiseTerm(Forward& f, int i, bool steep) : f_(f), i_(i), steep_(steep) {
    const int n = f.num_inputs();
    const Expr input = f.input(i);
    const bool read = IsRead(f.op().def().reads.inputs, i);
    const TensorRef shown = (read || HasFullShape() ? Spread(input) : f.output()).ref();
    slots_.resize(n + 1);
    for (int j = 0; j < n; ++j) {
      const bool same = f.tangent(j) && f.inputs()[j] == input.tensor();
      tensors_.push_back({same ? shown : f.input(j).ref(), same ? i
                                                           : f.tangent(j)
                                                               ? j
                                                               : RecordedTensor::kUntracked});
      slots_[j].rough = f.tangents()[j].rough;
    }
    tensors_.push_back({f.outputs()[0], n});
    slots_[i].wanted = true;
    slots_[n].sure = true;
  }

  void Add() {
    const OpDef& def = f_.op().def();
    const Expr tangent = Spread(f_.tangent(i_));
    const auto finder = New<ZeroFinder>(f_.context(), tangent.tensor());
    Expr term = RunRule(*finder, tangent, steep_ ? Reach() : Expr());
    if (term && def.reach != nullptr && f_.tangents()[i_].rough && !finder->factor) {
      // What is an exact zero to the gradient stops a tangent that is not finite.
      slots_.back().reach = nullptr;
      Backward b = Begin(f_.context());
      const Expr mask(f_, def.reach(b, i_).ref());
      if (f_.Check(b.status()) && mask) term = Select(IsNonzero(mask), term, ScalarLike(term, 0));
    }
    f_.Add(0, std::move(term), [&] {
      Expr reach = Reach();
      if (def.routing == Routing::kSelects) {
        return RunRule(f_.context(), reach ? reach : OnesLike(tangent), {});
      }
      if (finder->factor) reach = Masked(reach, {f_, finder->factor});
      if (finder->stops) {
        reach = Masked(reach, Cast(LogicalNot(Expr(f_, finder->stops)), tangent.dtype()));
      }
      return reach && (finder->factor || finder->stops) ? ToOutputShape(reach) : reach;
    });
  }

 private:
  bool HasFullShape() {
    const Shape& shape = f_.input(i_).shape();
    return f_.num_inputs() == 1 || (shape.known() && shape == f_.output().shape());
  }

  Expr ToOutputShape(const Expr& x) {
    const bool has_it = x.shape().known() && x.shape() == f_.output().shape();
    return has_it ? x : BroadcastTo(x, ShapeOf(f_.output()));
  }

  // For a tensor like the input.
  Expr Spread(const Expr& x) { return HasFullShape() ? x : ToOutputShape(x); }

  Expr Reach() { return f_.reach(i_) ? Spread(f_.reach(i_)) : Expr(); }

  Backward Begin(Context& context) {
    const absl::Span<const RecordedTensor> all = tensors_;
    return {
        context, f_.op(),          all.first(all.size() - 1), all.last(1), absl::MakeSpan(slots_),
        nullptr, {.steep = steep_}};
  }

  Expr RunRule(Context& context, const Expr& upstream, const Expr& reach) {
    if (!f_.ok()) return {};
    slots_.back().sum = upstream.ref();
    slots_.back().reach = reach.ref();
    Backward b = Begin(context);
    f_.op().def().gradient(b);
    RoundSum(b, slots_[i_], *f_.outputs()[0]);
    f_.Check(b.status());
    return {f_, std::move(slots_[i_].sum)};
  }

  Forward& f_;
  const int i_;
  const bool steep_;
  std::vector<RecordedTensor> tensors_;  // The inputs and the output, each at its own slot.
  std::vector<GradientSlot> slots_;
};

// A slope between complex numbers, or from one dtype to another, need not be its own transpose.
bool HasDiagonalJacobian(Forward& f) {
  const DType dtype = f.output().dtype();
  if (!f.op().def().elementwise() || !IsFloat(dtype)) return false;
  for (int i = 0; i < f.num_inputs(); ++i) {
    if (f.tangent(i) && f.input(i).dtype() != dtype) return false;
  }
  return true;
}

void ApplyElementwise(Forward& f, bool steep) {
  for (int i = 0; i < f.num_inputs(); ++i) {
    bool first_use = true;
    for (int j = 0; j < i; ++j) first_use &= !f.tangent(j) || f.inputs()[j] != f.inputs()[i];
    if (f.tangent(i) && first_use) ElementwiseTerm(f, i, steep).Add();
  }
}

}  // namespace

void ApplyForwardRule(Forward& f, bool steep) {
  const OpDef& def = f.op().def();
  if (def.forward) return def.forward(f);
  if (!def.gradient) {
    f.Fail(absl::UnimplementedError(Message("no gradient is defined for ", def.name)));
    return;
  }
  if (def.linear || def.moves()) return ApplyLinear(f);
  if (HasDiagonalJacobian(f)) return ApplyElementwise(f, steep);
  if (def.routing == Routing::kMultiplies) return ApplyProduct(f);
  AddTransposedGradient(f, 0, static_cast<int>(f.outputs().size()), steep);
}

void AddTransposedGradient(Forward& f, int first_input, int num_outputs, bool steep) {
  const int n = f.num_inputs();
  std::vector<RecordedTensor> tensors;
  std::vector<GradientSlot> slots(n + f.outputs().size());
  std::vector<int> sources, targets;
  for (int i = 0; i < n; ++i) {
    tensors.push_back({f.input(i).ref(), f.tangent(i) ? i : RecordedTensor::kUntracked});
    slots[i].wanted = f.tangent(i) && i >= first_input;
    slots[i].rough = f.tangents()[i].rough;
    if (slots[i].wanted) sources.push_back(i);
  }
  TensorPointers likes;
  for (int k = 0; k < f.outputs().size(); ++k) {
    const bool seeded = k < num_outputs && HasTangents(f.output(k).dtype());
    tensors.push_back({f.outputs()[k], seeded ? n + k : RecordedTensor::kUntracked});
    if (!seeded) continue;
    targets.push_back(k);
    likes.push_back(f.outputs()[k].get());
  }
  if (sources.empty()) return;
  const auto rule = [&](Context& context, Inputs upstreams, Outputs& gradients) {
    for (size_t k = 0; k < targets.size(); ++k) {
      slots[n + targets[k]].sum = TensorRef(upstreams[k]);
      slots[n + targets[k]].sure = true;
    }
    const absl::Span<const RecordedTensor> all = tensors;
    Backward b(context, f.op(), all.first(n), all.subspan(n), absl::MakeSpan(slots), nullptr,
               {.steep = steep});
    f.op().def().gradient(b);
    for (const int i : sources) {
      RoundSum(b, slots[i], *f.inputs()[i]);
      gradients.push_back(std::move(slots[i].sum));
    }
    return b.status();
  };
  std::vector<Cotangent> tangents, terms;
  tangents.reserve(sources.size());
  for (const int i : sources) tangents.push_back({f.tangent(i).ref(), f.reach(i).ref(), true});
  Transposition transposition(/*with_reach=*/true);
  if (!f.Check(transposition.Record(*WithDevice(f.plain(), f.op().device()), rule, likes)) ||
      !f.Check(transposition.Apply(f.context(), tangents, terms))) {
    return;
  }
  for (size_t k = 0; k < targets.size(); ++k) {
    f.Add(targets[k], {f, terms[k].sum}, [&] { return Expr(f, terms[k].reach); });
    f.results()[targets[k]].rough = transposition.steep();
  }
}

}  // namespace ug
