// Shows the checker a function of complex numbers as one of real numbers: each complex tensor
// becomes a real one with a last axis for its two parts.

#ifndef UNIGRAD_CORE_CHECKER_PAIRS_H_
#define UNIGRAD_CORE_CHECKER_PAIRS_H_

#include "core/context/expr.h"
#include "core/function/function.h"

namespace ug {

// Appends the concrete tensors, each that is complex as pairs.
Status AsPairs(Context& context, Inputs tensors, Outputs& pairs);
Expr FromPairs(const Expr& pairs);

enum class ComplexOutputs { kAsPairs, kAsRealParts };

// The function that takes what AsPairs makes of tensors like `inputs`. It runs op by op.
Ref<Function> OverPairs(const Function& function, Inputs inputs, ComplexOutputs form);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_PAIRS_H_
