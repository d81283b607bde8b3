// Optimizers, with the formulas and defaults of PyTorch.

#ifndef UNIGRAD_CPP_OPTIMIZER_H_
#define UNIGRAD_CPP_OPTIMIZER_H_

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "unigrad/cpp/tree.h"

namespace unigrad {

struct SgdOptions {
  double momentum = 0;
  bool nesterov = false;
  double weight_decay = 0;
};

struct AdamOptions {
  double beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;
  std::optional<double> weight_decay{};  // By default 0 for Adam, and 0.01 for AdamW.
};

// What an optimizer carries from one step to the next.
using OptimizerState = std::vector<Tensor>;

// An immutable update rule. Its state goes in and out as tensors, so a whole training step can be
// one Function. Threads may share it.
class Optimizer {
 public:
  static Optimizer Sgd(double learning_rate, const SgdOptions& options = {}) {
    auto handle = detail::Make(UG_NewSgd, learning_rate);
    detail::Call(UG_SetMomentum, handle.get(), options.momentum, options.nesterov);
    return {std::move(handle), options.weight_decay};
  }
  static Optimizer Adam(double learning_rate, const AdamOptions& options = {}) {
    return WithMoments(detail::Make(UG_NewAdam, learning_rate), options);
  }
  // Its weight decay shrinks the parameters and bypasses the moments.
  static Optimizer AdamW(double learning_rate, const AdamOptions& options = {}) {
    return WithMoments(detail::Make(UG_NewAdamW, learning_rate), options);
  }

  // The state before the first step.
  template <typename Parameters = std::vector<Tensor>>
  OptimizerState Init(const Parameters& parameters) const {
    const std::vector<UG_Tensor*> handles = detail::Handles(Flatten(parameters));
    const int32_t size = UG_OptimizerStateSize(handle_.get(), detail::Count(handles));
    return detail::Outputs(size > 0 ? static_cast<size_t>(size) : 0, [&](UG_Tensor** state) {
      detail::Call(UG_InitOptimizerState, CurrentContext(), handle_.get(), handles.data(),
                   detail::Count(handles), state, size);
    });
  }

  // Takes one step, and returns the new parameters and the new state. An absent gradient is zeros.
  // `learning_rate`, a float scalar, replaces the optimizer's own: as an argument of a Function, it
  // lets a schedule run without tracing again.
  template <typename Parameters = std::vector<Tensor>>
  [[nodiscard]] std::pair<Parameters, OptimizerState> Apply(
      const Parameters& parameters, const Parameters& gradients, const OptimizerState& state,
      const Tensor& learning_rate = {}) const {
    const detail::Flat old = detail::Flat::Of(parameters);
    const std::vector<Tensor> slopes =
        detail::Flat::Of(gradients).Expect(old.layout, "the tree of gradients");
    const std::vector<Tensor> results =
        detail::Outputs(slopes.size() + state.size(), [&](UG_Tensor** outputs) {
          detail::Call(UG_ApplyGradients, CurrentContext(), handle_.get(), learning_rate.get(),
                       detail::Handles(old.tensors).data(), detail::Handles(slopes).data(),
                       detail::Count(slopes), detail::Handles(state).data(), detail::Count(state),
                       outputs, outputs + slopes.size());
        });
    return {detail::Builder::Build<Parameters>(old.layout, results),
            OptimizerState(results.begin() + detail::Count(slopes), results.end())};
  }

 private:
  Optimizer(detail::Owned<UG_Optimizer> handle, std::optional<double> weight_decay)
      : handle_(detail::Share(std::move(handle))) {
    if (weight_decay) detail::Call(UG_SetWeightDecay, handle_.get(), *weight_decay);
  }

  static Optimizer WithMoments(detail::Owned<UG_Optimizer> handle, const AdamOptions& options) {
    detail::Call(UG_SetAdamBetas, handle.get(), options.beta1, options.beta2);
    detail::Call(UG_SetAdamEpsilon, handle.get(), options.epsilon);
    return {std::move(handle), options.weight_decay};
  }

  std::shared_ptr<UG_Optimizer> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_OPTIMIZER_H_
