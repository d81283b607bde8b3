// One thread's part of a matrix product: the choice of method, cache blocking and packing.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_PART_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_PART_H_

#include <cstdint>

#include "backends/cpu/routines/gemm.h"
#include "backends/cpu/simd/gemm_routines.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {

template <typename T>
const GemmRoutines<T>& ActiveGemmRoutines() {
  static const GemmRoutines<T>& routines = UG_ACTIVE_TABLE(kGemmTable);
  return routines;
}

constexpr int64_t DivideUp(int64_t size, int64_t divisor) { return (size + divisor - 1) / divisor; }

// `unit` is a power of two.
constexpr int64_t AlignUp(int64_t size, int64_t unit) { return (size + unit - 1) & -unit; }

// Whether both operands can be read through their strides.
template <typename T>
bool IsPlain(const Gemm<T>& gemm) {
  return gemm.a_rows == nullptr && gemm.packed_b == nullptr;
}

// A part of a result.
struct GemmBlock {
  int64_t row, rows, column, columns;
};

// Computes `block` of the result, which is not empty and starts on a panel, from the `terms` terms
// of each sum that start at `first_term`.
template <typename T>
void MultiplyPart(const Gemm<T>& gemm, const GemmBlock& block, int64_t first_term, int64_t terms);

// Stores `block` of the result from `count` consecutive matrices of partial sums, each
// [block.rows, stride].
template <typename T>
void FinishPart(const Gemm<T>& gemm, const GemmBlock& block, const T* sums, int64_t count,
                int64_t stride);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_GEMM_PART_H_
