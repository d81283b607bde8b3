// Update rules written in ops, with PyTorch's formulas. All state goes in and out as tensors.

#ifndef UNIGRAD_CORE_TRAINING_OPTIMIZER_H_
#define UNIGRAD_CORE_TRAINING_OPTIMIZER_H_

#include "core/graph/function.h"

namespace ug {

struct UpdateRule {
  enum class Kind { kSgd, kAdam, kAdamW };

  Kind kind = Kind::kSgd;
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
};

// Safe to share between threads.
class Optimizer {
 public:
  explicit Optimizer(const UpdateRule& rule);

  const UpdateRule& rule() const { return rule_; }

  Status InitState(Context& context, Inputs parameters, Outputs& state) const;

  // Gives the new parameters, then the new state. A null gradient is zeros.
  Status Apply(Context& context, Tensor& learning_rate, Inputs parameters, Inputs gradients,
               Inputs state, Outputs& outputs) const;

 private:
  UpdateRule rule_;
  // Traced even for an eager caller, so that each parameter's update is one fused pass.
  Ref<const Function> update_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRAINING_OPTIMIZER_H_
