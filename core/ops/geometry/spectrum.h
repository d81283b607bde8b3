// The sizes of the last axes of a signal and of its spectrum, for the real Fourier transforms.

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_SPECTRUM_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_SPECTRUM_H_

#include <vector>

#include "core/context/expr.h"

namespace ug {

// `x` with its last axes cut, or padded with zeros, to some int64 scalars.
Expr WithLastSizes(const Expr& x, const std::vector<Expr>& sizes);

// The sizes that a real transform reads of `input`, which is a spectrum if it is complex.
std::vector<Expr> SizesRead(const Expr& input, const Expr& fft_length, int rank);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_SPECTRUM_H_
