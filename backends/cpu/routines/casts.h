// Conversions between the dense dtypes.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_CASTS_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_CASTS_H_

#include "backends/cpu/routines/elementwise.h"

namespace ug::cpu {

// The conversion between two dense dtypes, or an empty primitive. A float is rounded once, to the
// nearest. It saturates as an integer, and NaN gives 0. An integer wraps. Anything but zero is
// true. With `from == to` it copies.
Primitive FindCast(DType from, DType to);

// Converts `count` elements on this thread.
inline void Convert(DType from, DType to, int64_t count, const void* in, void* out) {
  FindCast(from, to).loop(count, out, in, nullptr, nullptr, 0);
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_CASTS_H_
