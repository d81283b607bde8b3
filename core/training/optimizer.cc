#include "core/training/optimizer.h"

#include "core/context/algebra.h"

namespace ug {
namespace {

// A moment whose gradient stays zero decays into the denormals, where rounding holds it for good
// and arithmetic is many times slower. `headroom` keeps its products with small factors normal too.
// ReluGrad(x, y) is x where y > 0 and else 0; unlike a select it stays in a fused loop's registers.
Expr Flush(const Expr& moment, double headroom, bool is_signed) {
  const double tiny = InfoOf(moment.dtype()).smallest_normal() * headroom;
  Expr residue = Apply<"ReluGrad">({moment, tiny - moment});
  if (is_signed) residue = Apply<"ReluGrad">({residue, tiny + moment});
  // A moment of exactly 0 still has a slope, for whoever differentiates through the steps.
  return moment - StopGradient(residue);
}

Expr FlushMean(const Expr& mean) { return Flush(mean, 0x1p26, true); }
Expr FlushSquare(const Expr& square) { return Flush(square, 0x1p25, false); }

// One step. Its scalars are float64 until they meet a parameter. They are inputs, so a term is
// there even if its factor is now 0.
class Updater {
 public:
  Updater(const UpdateRule& rule, Emitter& e, Inputs hyperparameters)
      : rule_(rule), e_(e), hyperparameters_(hyperparameters) {}

  // Adam's p -= rate * (m / c1) / (sqrt(v / c2) + epsilon), where c = 1 - beta^count, takes only
  // one division an element as p -= (rate * sqrt(c2) / c1) * m / (sqrt(v) + epsilon * sqrt(c2)).
  void CorrectBias(const Expr& count) {
    const Expr t = Cast(count, DType::kFloat64);
    const Expr root = Sqrt(1 - Pow(beta2_, t));
    corrected_rate_ = rate_ * root / (1 - Pow(beta1_, t));
    corrected_epsilon_ = Read(UpdateRule::kEpsilon) * root;
  }

  // Returns the new parameter, and replaces its moments.
  Expr Update(Expr p, Expr g, Expr* moments) const {
    if (rule_.kind == UpdateRule::Kind::kAdamW) {
      p = Times(1 - rate_ * decay_, p);
    } else {
      // A sum would be fused into the product that gives g, at the cost of one more pass over p.
      g = g - MulNoNan(p, Cast(-decay_, p.dtype()));
    }
    return p - (rule_.kind == UpdateRule::Kind::kSgd ? Sgd(g, moments) : Adam(g, moments));
  }

 private:
  static Expr Times(const Expr& factor, const Expr& x) { return Cast(factor, x.dtype()) * x; }

  Expr Read(UpdateRule::Hyperparameter which) const {
    return Cast({e_, hyperparameters_[which]}, DType::kFloat64);
  }

  Expr Sgd(const Expr& g, Expr* moments) const {
    if (rule_.num_moments() == 0) return Times(rate_, g);
    const Expr velocity = Times(momentum_, moments[0]) + g;
    moments[0] = FlushMean(velocity);
    // The velocity, or with Nesterov's 1, g + momentum * velocity.
    return Times(rate_, Times(nesterov_ * momentum_ + (1 - nesterov_), velocity) +
                            MulNoNan(g, Cast(nesterov_, g.dtype())));
  }

  Expr Adam(const Expr& g, Expr* moments) const {
    const Expr m = Times(beta1_, moments[0]) + Times(1 - beta1_, g);
    const Expr v = Times(beta2_, moments[1]) + Times(1 - beta2_, g) * g;
    moments[0] = FlushMean(m);
    moments[1] = FlushSquare(v);
    return Times(corrected_rate_, m / (Sqrt(v) + Cast(corrected_epsilon_, g.dtype())));
  }

  const UpdateRule& rule_;
  Emitter& e_;
  const Inputs hyperparameters_;
  const Expr rate_ = Read(UpdateRule::kLearningRate);
  const Expr decay_ = Read(UpdateRule::kWeightDecay);
  const Expr momentum_ = Read(UpdateRule::kMomentum);
  const Expr nesterov_ = Read(UpdateRule::kNesterov);
  const Expr beta1_ = Read(UpdateRule::kBeta1);
  const Expr beta2_ = Read(UpdateRule::kBeta2);
  Expr corrected_rate_;
  Expr corrected_epsilon_;
};

// The inputs are the hyperparameters, the parameters, their gradients and the state. Of `rule`,
// only the kind and the size of the state count.
Status EmitUpdate(const UpdateRule& rule, Context& context, Inputs inputs, Outputs& outputs) {
  Emitter e(context);
  Updater step(rule, e, inputs.first(UpdateRule::kNumHyperparameters));
  inputs.remove_prefix(UpdateRule::kNumHyperparameters);
  const size_t n = (inputs.size() - rule.StateSize(0)) / (2 + rule.num_moments());
  std::vector<Expr> state;
  for (Tensor* tensor : inputs.subspan(2 * n)) state.emplace_back(e, tensor);
  if (rule.counts_steps()) {
    state[0] = state[0] + 1;
    step.CorrectBias(state[0]);
  }
  for (size_t i = 0; i < n; ++i) {
    Expr* moments = state.data() + rule.StateSize(static_cast<int64_t>(i));
    const DType dtype = inputs[i]->dtype(), wide = ComputesIn(dtype);
    const Expr updated =
        step.Update(Cast({e, inputs[i]}, wide), Cast({e, inputs[n + i]}, wide), moments);
    outputs.push_back(Cast(updated, dtype).ref());
  }
  for (Expr& tensor : state) outputs.push_back(std::move(tensor).ref());
  return e.status();
}

Status CheckParameters(const char* user, Inputs parameters) {
  for (int i = 0; i < parameters.size(); ++i) {
    if (IsFloat(parameters[i]->dtype())) continue;
    return InvalidArgument(user, ": parameters[", i, "] is ", parameters[i]->dtype(),
                           ", not a float");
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

Outputs UpdateRule::Hyperparameters() const {
  Outputs values;
  for (const double value :
       {learning_rate, weight_decay, momentum, nesterov ? 1.0 : 0.0, beta1, beta2, epsilon}) {
    values.push_back(Tensor::Literal(DType::kFloat64, value));
  }
  return values;
}

Optimizer::Optimizer(const UpdateRule& rule) { SetRule(rule); }

void Optimizer::SetRule(const UpdateRule& rule) {
  if (!update_ || rule.num_moments() != rule_.num_moments()) {
    const auto update = [rule](Context& context, Inputs inputs, Outputs& outputs) {
      return EmitUpdate(rule, context, inputs, outputs);
    };
    // The number of outputs follows from the signature.
    update_ = New<Function>("apply_gradients", kUnknown, update, true);
  }
  rule_ = rule;
  live_->Set(rule);
}

Status Optimizer::InitState(Context& context, Inputs parameters, Outputs& state) const {
  UG_RETURN_IF_ERROR(CheckParameters("InitOptimizerState", parameters));
  Emitter e(context);
  if (rule_.counts_steps()) state.push_back(e.Int(0).ref());
  for (Tensor* parameter : parameters) {
    // The square of a gradient would underflow in a narrow float, and a decay of 0.999 round away.
    const DType wide = ComputesIn(parameter->dtype());
    for (int k = 0; k < rule_.num_moments(); ++k)
      state.push_back(Cast(ZerosLike({e, parameter}), wide).ref());
  }
  UG_RETURN_IF_ERROR(e.status());
  for (TensorRef& tensor : state) {
    if (tensor->literal()) UG_RETURN_IF_ERROR(Refresh(context, tensor));
  }
  return OkStatus();
}

Status Optimizer::Apply(Context& context, Tensor* learning_rate, Inputs parameters,
                        Inputs gradients, Inputs state, Outputs& outputs) const {
  UG_RETURN_IF_ERROR(CheckParameters("ApplyGradients", parameters));
  if (learning_rate != nullptr &&
      (!IsFloat(learning_rate->dtype()) || !learning_rate->shape().MayHaveRank(0))) {
    return InvalidArgument("ApplyGradients: the learning rate is ", learning_rate->spec(),
                           ", not a float scalar");
  }
  if (rule_.counts_steps()) UG_RETURN_IF_ERROR(CheckSpec("state", 0, *state[0], {DType::kInt64}));

  Outputs hyperparameters;
  if (context.trace() == nullptr) {
    hyperparameters = rule_.Hyperparameters();
  } else {
    const Op read(Def<"_Hyperparameters">(),
                  {{"optimizer", live_}, {"num_moments", rule_.num_moments()}});
    UG_RETURN_IF_ERROR(context.Execute(read, {}, hyperparameters));
  }
  TensorPointers inputs = Borrow(hyperparameters);
  if (learning_rate != nullptr) inputs[UpdateRule::kLearningRate] = learning_rate;
  inputs.insert(inputs.end(), parameters.begin(), parameters.end());
  Outputs zeros;  // Scalars, which broadcast.
  for (int i = 0; i < parameters.size(); ++i) {
    const TensorSpec& spec = parameters[i]->spec();
    for (int64_t k = rule_.StateSize(i); k < rule_.StateSize(i + 1); ++k) {
      UG_RETURN_IF_ERROR(CheckSpec("state", k, *state[k], {ComputesIn(spec.dtype), spec.shape}));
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
