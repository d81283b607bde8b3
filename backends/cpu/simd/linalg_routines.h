// What each instruction set supplies to the factorisations, beside the matrix product.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_LINALG_ROUTINES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_LINALG_ROUTINES_H_

#include <cstdint>

#include "backends/cpu/simd/gemm_operands.h"
#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

// x[n,columns] becomes the inverse of a small lower triangle times x. Negative strides make an
// upper triangle a lower one.
template <typename T>
struct SubstitutionJob {
  int64_t n, columns;
  MatrixView<T> triangle;
  bool unit;  // The diagonal is ones, and is not read.
  T* x;
  int64_t stride;
};

template <typename T>
struct SubstitutionRoutine {
  void (*substitute)(const SubstitutionJob<T>& job);
};

// Rows i and j, x and y, become c * x + s * y and c * y - s * x.
struct Rotation {
  int64_t i, j;
  double c, s;
};

struct LinalgTable : SubstitutionRoutine<float>, SubstitutionRoutine<double> {
  void (*rotate)(const Rotation* rotations, int64_t count, double* rows, int64_t stride,
                 int64_t columns);
};

UG_DECLARE_TABLE(LinalgTable, kLinalgTable)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_LINALG_ROUTINES_H_
