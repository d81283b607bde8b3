// Derivatives of functions, as functions. Each is a few contexts around a call, so they compose,
// and each traces if the function that it is made from does.

#ifndef UNIGRAD_CORE_TRANSFORMS_DERIVATIVES_H_
#define UNIGRAD_CORE_TRANSFORMS_DERIVATIVES_H_

#include <vector>

#include "core/function/function.h"

namespace ug {

// A function, and the positions of the inputs to differentiate it by.
struct Differentiand {
  Ref<const Function> function;
  std::vector<int> arguments;
};

// inputs -> the gradient of the sum of the first output, for each argument.
Ref<Function> GradientOf(const Differentiand& f);
// inputs -> the outputs, then those gradients.
Ref<Function> ValueAndGradientOf(const Differentiand& f);
// inputs, a seed for each of the outputs in `seeded` -> a gradient for each argument.
Ref<Function> VjpOf(const Differentiand& f, const std::vector<int>& seeded);
// inputs, a tangent for each argument -> the outputs, then a tangent for each.
Ref<Function> JvpOf(const Differentiand& f);
// inputs -> for each output and then each argument, a tensor of their two shapes joined.
Ref<Function> JacobianOf(const Differentiand& f);
// The same in a given mode, and not in the cheaper one.
Ref<Function> ForwardJacobianOf(const Differentiand& f);
Ref<Function> ReverseJacobianOf(const Differentiand& f);
// inputs, a vector for each argument -> the Hessian of the sum of the first output times those.
Ref<Function> HvpOf(const Differentiand& f);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_DERIVATIVES_H_
