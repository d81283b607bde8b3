// Derivatives of the solution of an equation that follow from the equation, whatever found the
// solution. They are by the outer tensors that the equation uses, in both modes and to any order.

#ifndef UNIGRAD_CORE_TRANSFORMS_IMPLICIT_H_
#define UNIGRAD_CORE_TRANSFORMS_IMPLICIT_H_

#include <cstdint>

#include "core/graph/trace.h"

namespace ug {

// Gives tensors equal to `solution`, at which `residual` returns zeros, as many as there are
// unknowns. A derivative solves a linear system with the Jacobian J of `residual`: by factorising
// it, or with a `linear_solver`, which maps (solution..., b...) to the x with Jx = b and is linear
// in b.
Status ImplicitRoot(Context& context, Body residual, const Body* linear_solver, Inputs solution,
                    Outputs& outputs);

struct Convergence {
  double tolerance = 0;  // Or, if that is 0, about a hundred rounding errors.
  int64_t max_steps = 0;
};

// Repeats x = step(x) from `initial` until no element moves by more than the tolerance, relative to
// the largest or to 1. A derivative is the fixed point of a linear step, and keeps no history
// either. Either is NaN if it does not converge.
Status FixedPoint(Context& context, Body step, Inputs initial, const Convergence& convergence,
                  Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_IMPLICIT_H_
