// How complex numbers are computed with. Only the ops that join and separate their parts, move
// elements, or have no other way have kernels for them. Any other has a rule, `OpDef::by_parts`,
// that says what it does in ops on the real and imaginary parts, and a runtime expands it into
// those. A tape and a trace keep the op whole.
//
// A cotangent g stands for the change Re(g * dz), as in JAX. So the gradient rule of a holomorphic
// op is that of real numbers.

#ifndef UNIGRAD_CORE_CONTEXT_COMPLEX_H_
#define UNIGRAD_CORE_CONTEXT_COMPLEX_H_

#include "core/context/expr.h"
#include "core/context/narrow.h"

namespace ug {

inline bool RunsByParts(const Op& op, Inputs inputs) {
  return op.def().by_parts != nullptr &&
         (HasAny(inputs, kComplexes) || (op.Is("Cast") && IsComplex(op.Type("DstT"))));
}

inline constexpr Callable<"Complex"> FromParts;
inline constexpr Callable<"Imag"> ImagPart;

// These two leave a real or absent `x` as it is.
inline Expr RealPart(const Expr& x) { return x && IsComplex(x.dtype()) ? Apply<"Real">({x}) : x; }
inline Expr Conjugate(const Expr& x) { return x && IsComplex(x.dtype()) ? Apply<"Conj">({x}) : x; }

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_COMPLEX_H_
