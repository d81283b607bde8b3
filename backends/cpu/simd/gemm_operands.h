// Where a matrix product reads and writes. Strides count elements.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_GEMM_OPERANDS_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_GEMM_OPERANDS_H_

#include <cstdint>

namespace ug::cpu {

// Element [i,j] is data[i * row_stride + j * column_stride]. Any strides work, 0 included; it is
// fastest when one of them is 1.
template <typename T>
struct MatrixView {
  const T* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 1;
};

// A result with contiguous rows, and the optional steps that its sums take, in this order, while
// they are still in registers.
template <typename T>
struct GemmOutput {
  T* data = nullptr;
  int64_t stride = 0;

  T alpha = 1;                // x * alpha
  const T* addend = nullptr;  // x + addend[i,j]. It may be the result itself, to accumulate.
  int64_t addend_stride = 0;
  const T* bias = nullptr;  // x + bias[j]
  bool relu = false;        // x < 0 ? 0 : x, which keeps NaN.
  const T* mask = nullptr;  // mask[i,j] > 0 ? x : 0, Relu's gradient. Must not overlap the result.
  int64_t mask_stride = 0;
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_GEMM_OPERANDS_H_
