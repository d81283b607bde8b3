// Arithmetic in forms that XLA leaves alone. It rewrites by the algebra of real numbers, which
// fails at overflow, at NaN and where a rounding is relied on. Each costs a cheap instruction or
// two.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_SHIELDS_H_
#define UNIGRAD_BACKENDS_STABLEHLO_SHIELDS_H_

#include "backends/stablehlo/lowering.h"

namespace ug::hlo {

// The float x, such that XLA cannot see how it was made. It would take log(exp(x)) for x even where
// that overflows, and log(x^y) for y log|x| even where the power is negative.
Value Hidden(const Value& x);

// XLA would turn x / y / z into x / (y * z), which may overflow, and multiply by the reciprocal of
// a divisor that is shared, so that 49 / 49 is less than 1.
Value Quotient(const Value& x, const Value& y);

// It takes an integer's square and its absolute value for positive, though they wrap.
Value Squared(const Value& x);
Value Magnitude(const Value& x);

// Input i of a sum or a product. XLA would merge a constant in the sum or product that makes it
// with this one's other operand, and so lose the rounding in x + c - c, or overflow where nothing
// does.
Value Unmerged(const Lowering& l, int i);

// The node's result, which is a product. A reader may fuse it into a sum without rounding it, so
// with several readers x - max(x) could be positive.
Value RoundedOnce(const Lowering& l, const Value& product);

// `update`, which is input i, for writing into input 0. On a CPU, XLA may compute it in the loop
// that writes it in place, and so from elements that are overwritten. If it is made from those, it
// goes through a loop of no trips, since XLA drops an optimization_barrier before it fuses.
Value Finished(const Lowering& l, int i, const Value& update);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_SHIELDS_H_
