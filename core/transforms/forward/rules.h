// The forward rule of an op follows from its record, by the first of these that applies:
//
//   a rule of its own       that rule
//   linear                  the op itself, on the tangents
//   elementwise and real    its gradient rule, on each tangent, since its Jacobian is diagonal
//   a product               the op on each tangent and the other factor
//   anything else           the transpose of its gradient rule

#ifndef UNIGRAD_CORE_TRANSFORMS_FORWARD_RULES_H_
#define UNIGRAD_CORE_TRANSFORMS_FORWARD_RULES_H_

#include "core/context/forward.h"

namespace ug {

// For an op that has run, and has no missing tangent among its inputs.
void ApplyForwardRule(Forward& f, bool steep);

// The last of those rules, from the inputs from `first_input` on to the first `num_outputs`
// outputs.
void AddTransposedGradient(Forward& f, int first_input, int num_outputs, bool steep = false);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_FORWARD_RULES_H_
