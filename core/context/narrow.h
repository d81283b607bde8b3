// How narrow dtypes are computed with: an op's inputs are cast to the dtype that the table names,
// the op runs in that, and each result is rounded or wrapped once. That serves an op that has no
// kernel for a dtype, and for the narrow floats also a whole composite and a gradient rule.

#ifndef UNIGRAD_CORE_CONTEXT_NARROW_H_
#define UNIGRAD_CORE_CONTEXT_NARROW_H_

#include "absl/functional/function_ref.h"
#include "core/context/op.h"

namespace ug {

inline bool HasAny(Inputs inputs, DTypeSet dtypes) {
  for (const Tensor* input : inputs) {
    if (dtypes.contains(input->dtype())) return true;
  }
  return false;
}

// Whether a built-in op does arithmetic on an input that has one of `dtypes`. An input that could
// as well be bool is only moved, compared or converted.
bool DoesArithmeticOn(DTypeSet dtypes, const Op& op, Inputs inputs);

using ExecuteOp = absl::FunctionRef<Status(const Op&, Inputs, Outputs&)>;

// Checks the operands. Then gives `execute` the casts of the inputs that have one of the dtypes
// `narrow`, the op, and the casts of its results back to the dtypes that they should have.
Status ExecuteWidened(DTypeSet narrow, const Op& op, Inputs inputs, Outputs& outputs,
                      ExecuteOp execute);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_NARROW_H_
