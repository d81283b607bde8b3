#include "core/training/optimizer.h"

#include "core/context/algebra.h"

namespace ug {
namespace {

constexpr Callable<"Pow"> Pow;

// A moment whose gradient stays zero decays into the denormals, where rounding holds it for good
// and arithmetic is many times slower. `headroom` keeps its products with small factors normal too.
// ReluGrad(x, y) is x where y > 0 and else 0; unlike a select it stays in a fused loop's registers.
Expr Flush(const Expr& moment, double headroom, bool is_signed) {
  const double tiny = (moment.dtype() == DType::kFloat32 ? 0x1p-126 : 0x1p-1022) * headroom;
  Expr residue = Apply<"ReluGrad">({moment, tiny - moment});
  if (is_signed) residue = Apply<"ReluGrad">({residue, tiny + moment});
  // A moment of exactly 0 still has a slope, for whoever differentiates through the steps.
  return moment - Apply<"StopGradient">({residue});
}

Expr FlushMean(const Expr& mean) { return Flush(mean, 0x1p26, true); }
Expr FlushSquare(const Expr& square) { return Flush(square, 0x1p25, false); }

// One step. Its scalars are float64 until they meet a parameter.
class Step {
 public:
  Step(const UpdateRule& rule, Expr rate) : rule_(rule), rate_(std::move(rate)) {}

  // Adam's p -= rate * (m / c1) / (sqrt(v / c2) + epsilon), where c = 1 - beta^count, takes only
  // one division an element as p -= (rate * sqrt(c2) / c1) * m / (sqrt(v) + epsilon * sqrt(c2)).
  void CorrectBias(const Expr& count) {
    const Expr t = Cast(count, DType::kFloat64);
    const Expr root = Sqrt(1 - Pow(ScalarLike(t, rule_.beta2), t));
    corrected_rate_ = rate_ * root / (1 - Pow(ScalarLike(t, rule_.beta1), t));
    corrected_epsilon_ = rule_.epsilon * root;
  }

  // Returns the new parameter, and replaces its moments.
  Expr Update(Expr p, Expr g, Expr* moments) const {
    if (rule_.weight_decay != 0 && rule_.kind == UpdateRule::Kind::kAdamW) {
      p = p * Cast(1 - rate_ * rule_.weight_decay, p.dtype());
    } else if (rule_.weight_decay != 0) {
      g = g + rule_.weight_decay * p;
    }
    return p - (rule_.kind == UpdateRule::Kind::kSgd ? Sgd(g, moments) : Adam(g, moments));
  }

 private:
  Expr Sgd(const Expr& g, Expr* moments) const {
    const Expr rate = Cast(rate_, g.dtype());
    if (rule_.momentum == 0) return rate * g;
    const Expr velocity = rule_.momentum * moments[0] + g;
    moments[0] = FlushMean(velocity);
    return rate * (rule_.nesterov ? g + rule_.momentum * velocity : velocity);
  }

  Expr Adam(const Expr& g, Expr* moments) const {
    const Expr m = rule_.beta1 * moments[0] + (1 - rule_.beta1) * g;
    const Expr v = rule_.beta2 * moments[1] + (1 - rule_.beta2) * g * g;
    moments[0] = FlushMean(m);
    moments[1] = FlushSquare(v);
    return Cast(corrected_rate_, g.dtype()) * (m / (Sqrt(v) + Cast(corrected_epsilon_, g.dtype())));
  }

  const UpdateRule& rule_;
  const Expr rate_;
  Expr corrected_rate_;
  Expr corrected_epsilon_;
};

// The inputs are the learning rate, the parameters, their gradients and the state.
Status EmitUpdate(const UpdateRule& rule, Context& context, Inputs inputs, Outputs& outputs) {
  const size_t n = (inputs.size() - 1 - rule.StateSize(0)) / (2 + rule.num_moments());
  Emitter e(context);
  std::vector<Expr> state;
  for (Tensor* tensor : inputs.subspan(1 + 2 * n)) state.emplace_back(e, tensor);
  Step step(rule, Cast({e, inputs[0]}, DType::kFloat64));
  if (rule.counts_steps()) {
    state[0] = state[0] + 1;
    step.CorrectBias(state[0]);
  }
  for (size_t i = 0; i < n; ++i) {
    Expr* moments = state.data() + rule.StateSize(static_cast<int64_t>(i));
    outputs.push_back(step.Update({e, inputs[1 + i]}, {e, inputs[1 + n + i]}, moments).ref());
  }
  for (Expr& tensor : state) outputs.push_back(std::move(tensor).ref());
  return e.status();
}

Status CheckParameters(const char* user, Inputs parameters) {
  for (int i = 0; i < parameters.size(); ++i) {
    if (IsFloat(parameters[i]->dtype())) continue;
    return InvalidArgument(user, ": parameters[", i, "] is ", parameters[i]->dtype(),
                           ", not float32 or float64");
  }
  return OkStatus();
}

Status CheckSpec(const char* name, int64_t i, const Tensor& tensor, const TensorSpec& expected) {
  if (tensor.dtype() == expected.dtype &&
      (tensor.shape() == expected.shape || Unify(tensor.shape(), expected.shape))) {
    return OkStatus();
  }
  return InvalidArgument("ApplyGradients: ", name, "[", i, "] is ", tensor.spec(), ", but must be ",
                         expected);
}

}  // namespace

Optimizer::Optimizer(const UpdateRule& rule) : rule_(rule) {
  const auto update = [rule](Context& context, Inputs inputs, Outputs& outputs) {
    return EmitUpdate(rule, context, inputs, outputs);
  };
  // The number of outputs follows from the signature.
  update_ = New<Function>("apply_gradients", kUnknown, update, true);
}

Status Optimizer::InitState(Context& context, Inputs parameters, Outputs& state) const {
  UG_RETURN_IF_ERROR(CheckParameters("InitOptimizerState", parameters));
  Emitter e(context);
  if (rule_.counts_steps()) state.push_back(e.Int(0).ref());
  for (Tensor* parameter : parameters) {
    for (int k = 0; k < rule_.num_moments(); ++k) state.push_back(ZerosLike({e, parameter}).ref());
  }
  UG_RETURN_IF_ERROR(e.status());
  for (TensorRef& tensor : state) {
    if (tensor->literal()) UG_RETURN_IF_ERROR(Refresh(context, tensor));
  }
  return OkStatus();
}

Status Optimizer::Apply(Context& context, Tensor& learning_rate, Inputs parameters,
                        Inputs gradients, Inputs state, Outputs& outputs) const {
  UG_RETURN_IF_ERROR(CheckParameters("ApplyGradients", parameters));
  if (!IsFloat(learning_rate.dtype()) || !learning_rate.shape().MayHaveRank(0)) {
    return InvalidArgument("ApplyGradients: the learning rate is ", learning_rate.spec(),
                           ", not a float scalar");
  }
  if (rule_.counts_steps()) UG_RETURN_IF_ERROR(CheckSpec("state", 0, *state[0], {DType::kInt64}));

  TensorPointers inputs = {&learning_rate};
  inputs.insert(inputs.end(), parameters.begin(), parameters.end());
  Outputs zeros;  // Scalars, which broadcast.
  for (int i = 0; i < parameters.size(); ++i) {
    const TensorSpec& spec = parameters[i]->spec();
    for (int64_t k = rule_.StateSize(i); k < rule_.StateSize(i + 1); ++k) {
      UG_RETURN_IF_ERROR(CheckSpec("state", k, *state[k], spec));
    }
    if (gradients[i] != nullptr) {
      UG_RETURN_IF_ERROR(CheckSpec("gradients", i, *gradients[i], spec));
      inputs.push_back(gradients[i]);
    } else {
      inputs.push_back(zeros.emplace_back(Tensor::Literal(spec.dtype, 0)).get());
    }
  }
  inputs.insert(inputs.end(), state.begin(), state.end());
  return update_->Call(context, inputs, outputs);
}

}  // namespace ug
