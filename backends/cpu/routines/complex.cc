#include "backends/cpu/routines/complex.h"

#include <algorithm>
#include <complex>

#include "core/base/dims.h"

namespace ug::cpu {

void ComplexProduct(DType dtype, absl::Span<const int64_t> dims, uint64_t axes, const void* in,
                    void* out) {
  const int rank = static_cast<int>(dims.size());
  Dims strides(rank, 0), index(rank, 0);
  int64_t terms = 1, results = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    terms *= dims[axis];
    if ((axes >> axis & 1) != 0) continue;
    strides[axis] = results;
    results *= dims[axis];
  }
  VisitFloat(PartOf(dtype), [&]<typename T>(T /*type*/) {
    auto* product = static_cast<std::complex<T>*>(out);
    std::fill_n(product, results, T{1});
    for (int64_t i = 0; i < terms; ++i) {
      *product *= static_cast<const std::complex<T>*>(in)[i];
      for (int axis = rank - 1; axis >= 0; --axis) {
        const int64_t step = index[axis] + 1 < dims[axis] ? 1 : -index[axis];
        index[axis] += step;
        product += step * strides[axis];
        if (step == 1) break;
      }
    }
  });
}

void RunningComplexProduct(DType dtype, AxisSplit split, ScanOptions options, const void* in,
                           void* out) {
  const int64_t length = split.n, inner = split.inner;
  VisitFloat(PartOf(dtype), [&]<typename T>(T /*type*/) {
    for (int64_t lane = 0; lane < split.outer * inner; ++lane) {
      std::complex<double> product = 1;
      for (int64_t i = 0; i < length; ++i) {
        const int64_t at =
            (lane / inner * length + (options.reverse ? length - 1 - i : i)) * inner + lane % inner;
        const std::complex<double> before = product;
        product *= static_cast<const std::complex<T>*>(in)[at];
        static_cast<std::complex<T>*>(out)[at] =
            std::complex<T>(options.exclusive ? before : product);
      }
    }
  });
}

}  // namespace ug::cpu
