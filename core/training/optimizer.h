// Update rules written in ops, with PyTorch's formulas. All state goes in and out as tensors.

#ifndef UNIGRAD_CORE_TRAINING_OPTIMIZER_H_
#define UNIGRAD_CORE_TRAINING_OPTIMIZER_H_

#include "core/function/function.h"

namespace ug {

struct UpdateRule {
  enum class Kind { kSgd, kAdam, kAdamW };

  enum Hyperparameter {
    kLearningRate,
    kWeightDecay,
    kMomentum,
    kNesterov,
    kBeta1,
    kBeta2,
    kEpsilon,
    kNumHyperparameters,
  };

  Kind kind = Kind::kSgd;
  double learning_rate = 0;
  double weight_decay = 0;
  // For SGD.
  double momentum = 0;
  bool nesterov = false;
  // For Adam and AdamW.
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;

  // The state is a count of steps, if there is one, then this many moments for each parameter.
  bool counts_steps() const { return kind != Kind::kSgd; }
  int num_moments() const { return kind != Kind::kSgd ? 2 : momentum != 0 ? 1 : 0; }
  int64_t StateSize(int64_t num_parameters) const {
    return (counts_steps() ? 1 : 0) + num_moments() * num_parameters;
  }
  // As float64 literals, in the order of the enum.
  Outputs Hyperparameters() const;
};

// An optimizer's rule, which the graphs that apply it share with it and read in each run.
class LiveRule final : public Object {
 public:
  UpdateRule Get() const {
    const std::lock_guard lock(mutex_);
    return rule_;
  }
  void Set(const UpdateRule& rule) {
    const std::lock_guard lock(mutex_);
    rule_ = rule;
  }

 private:
  mutable Mutex mutex_;
  UpdateRule rule_;
};

// Safe to share between threads, while none is changing it.
class Optimizer {
 public:
  explicit Optimizer(const UpdateRule& rule);

  const UpdateRule& rule() const { return rule_; }
  // Reaches the steps that have been traced too. The kind must stay.
  void SetRule(const UpdateRule& rule);

  Status InitState(Context& context, Inputs parameters, Outputs& state) const;

  // Gives the new parameters, then the new state. A null gradient is zeros, and a null learning
  // rate is the rule's.
  Status Apply(Context& context, Tensor* learning_rate, Inputs parameters, Inputs gradients,
               Inputs state, Outputs& outputs) const;

 private:
  UpdateRule rule_;
  const Ref<LiveRule> live_ = New<LiveRule>();
  // Traced even for an eager caller, so that each parameter's update is one fused pass.
  Ref<const Function> update_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRAINING_OPTIMIZER_H_
