// Runs a float32 function in float64, where differences can resolve what rounding hid from them.
// What is said here of float32 holds for the narrower floats too, and for complex64.

#ifndef UNIGRAD_CORE_CHECKER_WIDENING_H_
#define UNIGRAD_CORE_CHECKER_WIDENING_H_

#include <vector>

#include "core/function/function.h"

namespace ug {

// Casts each that is float32 to float64.
Status WidenAll(Context& context, Outputs& tensors);

// A context over an eager one, in which nothing that comes from a float64 tensor is rounded to
// float32: float32 operands beside it are widened, and so are casts and lists.
Ref<Context> WithWidening(Context& parent);

// These two make functions that take float64 where `function` takes float32, and run op by op in
// such a context.

// Calls the model with the float64 tensors. It fails with UNIMPLEMENTED if a result is float32 all
// the same, as when the model computes that itself.
Ref<Function> WidenedCall(const Function& function);

// Traces the model for inputs of `dtypes`, and replays the graph. Without `dtypes`, every float
// input is traced as float32.
Ref<Function> WidenedReplay(const Function& function, std::vector<DType> dtypes = {});

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_WIDENING_H_
