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

// The reflection I - tau * v * v', and the rows of a matrix that it applies to.
struct ReflectionJob {
  const double* v;
  double tau;
  double* x;
  int64_t rows, columns, stride;
};

// In one pass, a -= v * w' + w * v' and then product += a * u. The matrix is symmetric, and is held
// in the square blocks on and above its diagonal. The vectors are zero before `first`, and what the
// product gets there is undefined.
struct SymmetricJob {
  static constexpr int64_t kBlock = 8;

  double* a;
  int64_t first, size, stride;  // All are padded with zeros from `size` to whole blocks.
  const double *v, *w, *u;
  double* product;
};

// In one pass, row i of x loses amounts[i] * y and is reflected. amounts[i] then becomes its
// element at `column`, where v is 1, and that multiple of it is added to `sum`.
struct TwoSidedJob {
  ReflectionJob reflection;
  int64_t column;
  const double* y;
  double *amounts, *sum;
};

// The sum of weights[i] / (poles[i] - x), and its derivative.
struct PoleSums {
  double value, slope;
};

struct LinalgTable : SubstitutionRoutine<float>, SubstitutionRoutine<double> {
  void (*rotate)(const Rotation* rotations, int64_t count, double* rows, int64_t stride,
                 int64_t columns);
  void (*reflect_rows)(const ReflectionJob& job);
  void (*reflect_both_sides)(const TwoSidedJob& job);
  void (*update_and_multiply)(const SymmetricJob& job);
  // x is not 0.
  PoleSums (*sum_poles)(const double* weights, const double* poles, int64_t count, double x);
};

UG_DECLARE_TABLE(LinalgTable, kLinalgTable)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_LINALG_ROUTINES_H_
