// Products of many complex numbers, which their parts cannot give one at a time. `dtype` is
// complex.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_COMPLEX_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_COMPLEX_H_

#include "backends/cpu/routines/scan.h"

namespace ug::cpu {

// As Reduce and Scan with kProd.
void ComplexProduct(DType dtype, absl::Span<const int64_t> dims, uint64_t axes, const void* in,
                    void* out);
void RunningComplexProduct(DType dtype, AxisSplit split, ScanOptions options, const void* in,
                           void* out);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_COMPLEX_H_
