// What each instruction set supplies to the matrix products.
//
// The unit of work is a register tile: a few rows of the result, one panel wide, where a panel is a
// few vectors of columns. Each step loads one row of b's panel and broadcasts one element from each
// row of `a`. So `a` may lie in memory in any way, and only `b` needs whole, contiguous vectors.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_GEMM_ROUTINES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_GEMM_ROUTINES_H_

#include <cstdint>

#include "backends/cpu/simd/gemm_operands.h"
#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

// The height of a tile of full width, and of the strips that a transposed `a` is packed in.
inline constexpr int kTileRows = 6;

// A right operand as tiles read it, whether packed or in place.
template <typename T>
struct Panels {
  const T* data;  // The panels of full width.
  int64_t row_stride;
  int64_t panel_stride;
  const T* edge;  // The narrower last panel, whose rows can be read in whole vectors.
  int64_t edge_stride;
};

// A product that fits the caches.
template <typename T>
struct TileJob {
  int64_t m, n, k;
  MatrixView<T> a;
  const int64_t* a_rows;  // Unless null, these offsets replace the multiples of a's strides.
  const int64_t* a_columns;
  Panels<T> b;
  bool prefetch_b;  // Its rows lie close together, but beyond the first-level cache.
  GemmOutput<T> c;
};

// sums[i * x_step + j * y_step] = the dot product of row i of x and row j of y.
template <typename T>
struct DotJob {
  int64_t k;
  const T* x;
  int64_t x_rows, x_stride, x_step;
  const T* y;  // The operand with few rows.
  int64_t y_rows, y_stride, y_step;
  T* sums;
};

template <typename T>
struct GemmRoutines {
  int64_t lanes;          // Elements in a vector; a power of two.
  int64_t panel;          // Columns in a panel; a power of two.
  int64_t cache_bytes;    // How much of `b` to keep in the second-level cache.
  int64_t rows_in_place;  // With more rows than this, even a well-placed `b` is worth packing.

  void (*multiply)(const TileJob<T>& job);

  // A few sums, without the set-up of tiles.
  void (*tiny)(int64_t m, int64_t n, int64_t k, const MatrixView<T>& a, const MatrixView<T>& b,
               const GemmOutput<T>& c);

  void (*dots)(const DotJob<T>& job);

  // Adds up `count` consecutive [m,stride] matrices and takes the total through c's steps.
  void (*finish)(const T* sums, int64_t count, int64_t stride, int64_t m, int64_t n,
                 const GemmOutput<T>& c);

  // Copies b[k,n] panel by panel, padding the rows of the last with zeros to whole vectors.
  void (*pack_panels)(const MatrixView<T>& b, int64_t k, int64_t n, T* panels);

  // Copies a[m,k], whose row stride is 1, in strips of kTileRows rows, each column by column.
  // A strip needs room for one more column.
  void (*pack_strips)(const MatrixView<T>& a, int64_t m, int64_t k, T* strips,
                      int64_t strip_stride);
};

struct GemmTable : GemmRoutines<float>,
                   GemmRoutines<double>,
                   GemmRoutines<int32_t>,
                   GemmRoutines<int64_t> {};

UG_DECLARE_TABLE(GemmTable, kGemmTable)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_GEMM_ROUTINES_H_
