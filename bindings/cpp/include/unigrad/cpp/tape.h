// Gradients by tape.

#ifndef UNIGRAD_CPP_TAPE_H_
#define UNIGRAD_CPP_TAPE_H_

#include <vector>

#include "unigrad/cpp/function.h"
#include "unigrad/cpp/tree.h"

namespace unigrad {

// While it lives, it records those of the thread's ops that depend on the tensors that it watches.
// It is a local variable. One that is made after another gives higher derivatives, and one inside a
// function is traced with it.
class Tape {
 public:
  enum Flags : uint32_t {
    // It can be asked for gradients more than once.
    kPersistent = UG_TAPE_PERSISTENT,
    // An unconnected or unwatched source gets Tensor() instead of zeros.
    kAbsentGradients = UG_TAPE_ZERO_GRADIENTS,
  };

  explicit Tape(uint32_t flags = 0) : child_(UG_NewTape, flags ^ kAbsentGradients) {}

  template <typename... Trees>
  void Watch(const Trees&... trees) {
    for (const Tensor& tensor : Flatten(std::tie(trees...))) {
      detail::Call(UG_Watch, child_.get(), tensor.get());
    }
  }

  // The gradient of the sum of all elements of `targets`, for each tensor of `sources`. A list in
  // braces is a vector.
  template <typename Targets = std::vector<Tensor>, typename Sources = std::vector<Tensor>>
  Sources Gradient(const Targets& targets, const Sources& sources) {
    return Unflatten(sources, Sweep(Flatten(targets), nullptr, Flatten(sources)));
  }

  // The vector-Jacobian product: the same for the sum of `targets` times `seeds`.
  template <typename Targets = std::vector<Tensor>, typename Sources = std::vector<Tensor>>
  Sources Gradient(const Targets& targets, const Sources& sources, const Targets& seeds) {
    const detail::Flat ys = detail::Flat::Of(targets);
    const std::vector<Tensor> weights =
        detail::Flat::Of(seeds).Expect(ys.layout, "the tree of seeds");
    return Unflatten(sources, Sweep(ys.tensors, detail::Handles(weights).data(), Flatten(sources)));
  }

  // The derivative of `targets` by `sources`, as a function from their tangents to the targets'.
  // It counts as asking for a gradient.
  Function<std::vector<Tensor>(std::vector<Tensor>)> Linearize(Span<Tensor> targets,
                                                               Span<Tensor> sources) {
    return Function<std::vector<Tensor>(std::vector<Tensor>)>(detail::Make(
        UG_Linearize, child_.get(), detail::Handles(targets).data(), detail::Count(targets),
        detail::Handles(sources).data(), detail::Count(sources)));
  }

 private:
  std::vector<Tensor> Sweep(Span<Tensor> targets, UG_Tensor* const* seeds, Span<Tensor> sources) {
    return detail::Outputs(sources.size(), [&](UG_Tensor** gradients) {
      detail::Call(UG_Gradient, child_.get(), detail::Handles(targets).data(), seeds,
                   detail::Count(targets), detail::Handles(sources).data(), detail::Count(sources),
                   gradients);
    });
  }

  detail::Child child_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_TAPE_H_
