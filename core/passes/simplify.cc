// Local rewrites that change no result, apart from the sign of a zero out of MulNoNan or a select,
// and the last bits of a power that becomes a product.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/context/algebra.h"
#include "core/passes/passes.h"

namespace ug {
namespace {

// Sends what a rewrite emits through the rewrites again.
class Simplifier final : public Wrapper {
 public:
  explicit Simplifier(GraphBuilder& builder) : Wrapper(builder), builder_(builder) {}
  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    return EmitSimplified(builder_, op, inputs, outputs);
  }

 private:
  GraphBuilder& builder_;
};

// One op of one output whose shape is known, and the rewrites that may replace it. Each returns an
// absent expression if it does not apply.
class Rewrites : public Emitter {
 public:
  Rewrites(Context& context, GraphBuilder& builder, const Op& op, Inputs inputs,
           const TensorSpec& result)
      : Emitter(context), builder_(builder), op_(op), inputs_(inputs), result_(result) {}

  Expr Find() {
    if (op_.def().reshapes()) return Reshaped();
    if (op_.Is(OpKind::kReduction)) return Unchanged();
    if (Expr simpler = ByOwnRule()) return simpler;
    if (!op_.def().elementwise()) return {};
    if (Expr simpler = BroadcastLast()) return simpler;
    return OnChannelsLast();
  }

 private:
  // The identities that hold for one op, and for no whole kind.
  Expr ByOwnRule() {
    struct Rule {
      Name op;
      Expr (*rewrite)(Rewrites&);
    };
    static constexpr Rule kRules[] = {
        {"AddN", [](Rewrites& r) { return r.RoundsEachOp() ? Expr() : r.PairwiseSum(r.inputs_); }},
        {"AddV2", [](Rewrites& r) { return r.PlusNegativeZero(); }},
        {"BroadcastTo", [](Rewrites& r) { return r.Broadcasted(); }},
        {"Cast", [](Rewrites& r) { return r.in(0).dtype() == r.result_.dtype ? r.in(0) : Expr(); }},
        {"Complex", [](Rewrites& r) { return r.Rejoined(); }},
        {"ConcatV2", [](Rewrites& r) { return r.JoinedChannelsLast(); }},
        {"Fill", [](Rewrites& r) { return r.Spread(r.in(1)); }},
        {"Imag", [](Rewrites& r) { return r.Part(1); }},
        {"LogicalAnd", [](Rewrites& r) { return r.Both(); }},
        {"Mul", [](Rewrites& r) { return r.Constant(0) == 1 ? r.BesideOne(0) : r.BesideOne(1); }},
        {"MulNoNan", [](Rewrites& r) { return r.PlainProduct(); }},
        {"Neg", [](Rewrites& r) { return r.Behind(r.in(0), "Neg"); }},
        {"NotEqual", [](Rewrites& r) { return r.Constant(1) == 0 ? r.Nonzero() : Expr(); }},
        {"OnesLike", [](Rewrites& r) { return r.Spread(r.Scalar(1, r.result_.dtype)); }},
        {"Pow", [](Rewrites& r) { return r.SmallPower(); }},
        {"Real", [](Rewrites& r) { return r.Part(0); }},
        {"RealDiv", [](Rewrites& r) { return r.BesideOne(1); }},
        {"SelectV2", [](Rewrites& r) { return r.Chosen(); }},
        {"Sign", [](Rewrites& r) { return r.IsSign(r.in(0)) ? r.in(0) : Expr(); }},
        {"Tile", [](Rewrites& r) { return r.Unchanged(); }},
        {"Transpose", [](Rewrites& r) { return r.Transposed(); }},
        {"ZerosLike", [](Rewrites& r) { return r.Spread(r.Scalar(0, r.result_.dtype)); }},
    };
    for (const auto& [name, rule] : kRules) {
      if (op_.Is(name)) return rule(*this);
    }
    return {};
  }

  Expr in(int i) { return {*this, inputs_[i]}; }

  // Input `i` of the node that produces `x`, if that is a `type`. Constants come as literals.
  Expr Behind(const Expr& x, Name type, int i = 0) {
    const Node* node = ProducerIn(builder_, *x.tensor());
    if (node == nullptr || !node->op.Is(type)) return {};
    const Graph& graph = builder_.graph();
    const int id = node->inputs[i];
    if (!graph.spec(id).is_static()) return {};
    const Tensor* constant = graph.constant(id);
    return {*this, constant != nullptr ? Tensor::AsLiteral(*constant) : graph.values[id]};
  }

  // Whether several ops in the place of one would round what that keeps in a wider dtype.
  bool RoundsEachOp() const { return kNarrowFloats.contains(result_.dtype); }

  // Run-time axes still have to be checked, so they keep their op.
  bool SameElements() const {
    return inputs_[0]->size() == result_.shape.size() && inputs_[0]->size() > 0 &&
           inputs_[1]->value() != nullptr;
  }
  Expr AsResult(const Expr& x) { return Reshape(x, Ints(result_.shape.dims())); }
  Expr Unchanged() { return SameElements() ? AsResult(in(0)) : Expr(); }
  Expr Spread(const Expr& x) { return BroadcastTo(x, Ints(result_.shape.dims())); }

  Expr Reshaped() {
    if (!in(0).spec().is_static() || (inputs_.size() > 1 && inputs_[1]->value() == nullptr))
      return {};
    if (in(0).shape() == result_.shape) return in(0);
    if (const Expr source = Behind(in(0), "Reshape")) return AsResult(source);
    if (const Expr source = Behind(in(0), "BroadcastTo"); source && source.shape().size() == 1) {
      return Spread(Reshape(source, Ints({})));
    }
    return op_.Is("Reshape") ? Expr() : AsResult(in(0));
  }

  Expr Broadcasted() {
    if (SameElements()) return AsResult(in(0));
    const Expr source = Behind(in(0), "BroadcastTo");
    return source && inputs_[1]->value() != nullptr ? Spread(source) : Expr();
  }

  Expr Transposed() {
    const std::optional<Dims> order = in(1).Ints();
    if (!order || !in(0).spec().is_static()) return {};
    const int64_t rank = result_.shape.rank();
    int64_t last = -1;
    bool in_order = true;
    for (const int64_t named : *order) {
      const int64_t axis = (named + rank) % rank;
      if (in(0).shape()[axis] == 1) continue;
      in_order = in_order && axis > last;
      last = axis;
    }
    if (in_order) return AsResult(in(0));
    const Expr source = Behind(in(0), "Transpose");
    const Expr first = Behind(in(0), "Transpose", 1);
    if (!source || !first || !first.Ints()) return {};
    Dims both = *order;
    for (int64_t& axis : both) axis = (*first.Ints())[(axis + rank) % rank];
    return Transpose(source, Ints(both));
  }

  // In the order of the kernel, as additions that can be fused.
  Expr PairwiseSum(Inputs terms) {
    if (!std::ranges::all_of(terms, [](const Tensor* t) { return t->spec().is_static(); }))
      return {};
    if (terms.size() == 1) return {*this, terms[0]};
    const Expr first = PairwiseSum(terms.first(terms.size() / 2));
    return first + PairwiseSum(terms.subspan(terms.size() / 2));
  }

  double Constant(int i) const { return FloatOrNan(inputs_[i]->value()); }

  // The other operand, if operand `i` is a 1 that adds nothing to the shape.
  Expr BesideOne(int i) {
    return Constant(i) == 1 && in(1 - i).shape() == result_.shape ? in(1 - i) : Expr();
  }

  Expr PlusNegativeZero() {
    for (const int i : {0, 1}) {
      if (Constant(i) == 0 && std::signbit(Constant(i))) return Spread(in(1 - i));
    }
    return {};
  }

  Expr PlainProduct() {
    return std::isfinite(Constant(0)) || std::abs(Constant(1)) > 0 ? in(0) * in(1) : Expr();
  }

  bool IsSign(const Expr& x) { return Flags(x) || Behind(x, "Sign"); }

  Expr Nonzero() {
    if (const Expr flags = Flags(in(0))) return Spread(flags);
    const Expr x = Behind(in(0), "Sign");
    return x ? Apply(op_, {x, in(1)}) : Expr();
  }

  Expr Chosen() {
    if (const Tensor* condition = inputs_[0]->value(); condition && condition->size() == 1) {
      return Spread(in(*condition->data<bool>() ? 1 : 2));
    }
    // Select(x == 0, 0, x * y) is one op, and for a finite constant y it is the product.
    const auto number = [](const Expr& e) { return FloatOrNan(e ? e.tensor()->value() : nullptr); };
    const Expr x = Behind(in(0), "Equal");
    if (!x || number(Behind(in(0), "Equal", 1)) != 0 || Constant(1) != 0) return {};
    if (in(2).tensor() == x.tensor()) return Spread(x);
    if (Behind(in(2), "Mul").tensor() == x.tensor() &&
        std::isfinite(number(Behind(in(2), "Mul", 1)))) {
      return Spread(in(2));
    }
    const Expr y = Behind(in(2), "MulNoNan", 1);
    if (!y || Behind(in(2), "MulNoNan").tensor() != x.tensor()) return {};
    return Spread(ug::Apply<"_MulAbsorbing">({x, y}));
  }

  Expr Part(int i) {
    const Expr part = Behind(in(0), "Complex", i);
    return part ? Spread(part) : Expr();
  }

  Expr Rejoined() {
    const Expr whole = Behind(in(0), "Real");
    return whole && Behind(in(1), "Imag").tensor() == whole.tensor() ? whole : Expr();
  }

  // The bools that `x` is a cast of.
  Expr Flags(const Expr& x) {
    const Expr source = Behind(x, "Cast");
    return source && source.dtype() == DType::kBool ? source : Expr();
  }

  // A conjunction with a constant.
  Expr Both() {
    const Tensor* first = inputs_[0]->value();
    if (first == nullptr || first->size() != 1) return {};
    return Spread(in(*first->data<bool>() ? 1 : 0));
  }

  // x^n for a whole n of at least 1. Powers of one x have steps in common, which are shared later.
  static Expr Product(const Expr& x, int n) {
    if (n == 1) return x;
    return n % 2 == 0 ? Square(Product(x, n / 2)) : Product(x, n - 1) * x;
  }

  // A power of x, of its root, or of the reciprocal of either. That comes first, so every step lies
  // between the base and the result, and none overflows or vanishes before the result does.
  Expr SmallPower() {
    constexpr int kMostFactors = 16;  // Each adds to the rounding error.
    const double exponent = Constant(1);
    if (exponent == 0) return Spread(Scalar(1, result_.dtype));
    const bool whole = exponent == std::floor(exponent);
    const double factors = std::abs(whole ? exponent : 2 * exponent);
    if (factors != std::floor(factors) || factors > kMostFactors) return {};
    if (in(0).shape() != result_.shape || (RoundsEachOp() && exponent != 1 && exponent != 2)) {
      return {};
    }
    Expr base = in(0);
    if (!whole) {
      // Unlike the root, the power is +0 at -0 and +inf at -inf.
      base = Abs(Select(Equal(base, ScalarLike(base, -INFINITY)), base, Sqrt(base)));
    }
    return Product(exponent < 0 ? Reciprocal(base) : base, static_cast<int>(factors));
  }

  // f(broadcast(x), y) = broadcast(f(x, y)), where the outer broadcast is often not needed.
  Expr BroadcastLast() {
    if (result_.shape.size() == 0) return {};
    std::vector<Expr> operands;
    bool any = false;
    for (int i = 0; i < inputs_.size(); ++i) {
      if (!in(i).spec().is_static()) return {};
      const Expr source = Behind(in(i), "BroadcastTo");
      const bool known = source && Behind(in(i), "BroadcastTo", 1).Ints();
      operands.push_back(known ? source : in(i));
      any = any || known;
    }
    return any ? Spread(Apply(op_, OperandsOf(operands))) : Expr();
  }

  // The order that moves the last axis of the result's rank to second place, or back.
  Dims ChannelOrder(bool to_front) const {
    Dims order(result_.shape.rank());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, to_front ? order.end() - 1 : order.begin() + 2, order.end());
    return order;
  }

  // The images that `x` is with their channels moved to the front.
  Expr ChannelsLastSource(const Expr& x) {
    const Expr order = x.rank() == result_.shape.rank() ? Behind(x, "Transpose", 1) : Expr();
    return order && x.rank() >= 4 && order.Ints() == ChannelOrder(true) ? Behind(x, "Transpose")
                                                                        : Expr();
  }

  // Convolutions and pools take their channels last. In a model that has them first, these two
  // rewrites move the transposition after one down to that in front of the next, and both go.
  Expr OnChannelsLast() {
    bool any = false;
    for (int i = 0; i < inputs_.size(); ++i) {
      if (!in(i).spec().is_static()) return {};
      if (in(i).shape().size() < result_.shape.size()) continue;
      if (!ChannelsLastSource(in(i))) return {};
      any = true;
    }
    if (!any) return {};
    std::vector<Expr> operands;
    for (int i = 0; i < inputs_.size(); ++i) {
      Dims sizes = in(i).shape().dims();
      sizes.insert(sizes.begin(), result_.shape.rank() - sizes.size(), 1);
      operands.push_back(in(i).rank() == 0
                             ? in(i)
                             : Transpose(Reshape(in(i), Ints(sizes)), Ints(ChannelOrder(false))));
    }
    return Transpose(Apply(op_, OperandsOf(operands)), Ints(ChannelOrder(true)));
  }

  Expr JoinedChannelsLast() {
    std::vector<Expr> operands;
    for (int i = 0; i + 1 < inputs_.size(); ++i) {
      if (!operands.emplace_back(ChannelsLastSource(in(i)))) return {};
    }
    const Dims order = ChannelOrder(true);
    operands.push_back(
        Int(order[(inputs_.back()->value()->IntAt(0) + order.size()) % order.size()]));
    return Transpose(Apply(op_, OperandsOf(operands)), Ints(order));
  }

  GraphBuilder& builder_;
  const Op& op_;
  const Inputs inputs_;
  const TensorSpec& result_;
};

bool IsSplat(const Op& op, Inputs inputs) {
  return op.Is("BroadcastTo") && inputs[0]->size() == 1 && IsFloat(inputs[0]->dtype());
}

}  // namespace

Status EmitSimplified(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs) {
  if (op.Is(OpKind::kIdentity)) {
    outputs.emplace_back(inputs[0]);
    return OkStatus();
  }
  if (op.def().infer && !op.CallsOut()) {
    InferredOutputs inferred;
    UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
    if (inferred.size() == 1 && inferred[0].spec.is_static()) {
      const auto simplifier = New<Simplifier>(builder);
      Rewrites rewrites(*simplifier, builder, op, inputs, inferred[0].spec);
      if (Expr simpler = rewrites.Find()) {
        outputs.push_back(std::move(simpler).ref());
        return rewrites.status();
      }
    }
  }
  UG_RETURN_IF_ERROR(builder.Execute(op, inputs, outputs));
  // One number broadcast is cheaper to read than the array that folding would make of it.
  if (IsSplat(op, inputs)) return OkStatus();
  // The builder works out every small value that it can; the node that it keeps is then dead.
  for (TensorRef& output : outputs) {
    if (output && output->value() != nullptr) output = Tensor::AsLiteral(*output->value());
  }
  return OkStatus();
}

}  // namespace ug
