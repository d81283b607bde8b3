// What each instruction set exports to the elementwise, reduction and copy routines.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_VECTOR_TABLES_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_VECTOR_TABLES_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/isa.h"
#include "backends/cpu/simd/micro_op.h"
#include "core/base/reduction.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

// The dtypes that have loops of their own, and a column in the tables. Bools need those of uint8.
inline constexpr DTypeSet kNative = (kReals - kNarrow) | DType::kUint8;
inline constexpr int kNumColumns = __builtin_popcount(kNative.bits);

// The column of `dtype`, or -1, and the way back.
int ColumnOf(DType dtype);
constexpr DType DTypeAt(int column) {
  for (const DType dtype : kDTypes) {
    if (kNative.contains(dtype) && column-- == 0) return dtype;
  }
  return DType::kInvalid;
}

// Computes out[i] = f(a[i], b[i], c[i]) for i < n, and returns false if an element has no result.
// Operands beyond the arity are ignored. An operand whose bit is set in `scalars` is one element
// that stands for all n. `out` may be an operand whose elements are as large as its own.
using Loop = bool (*)(int64_t n, void* out, const void* a, const void* b, const void* c,
                      unsigned scalars);
inline constexpr unsigned kScalarA = 1, kScalarB = 2, kScalarC = 4;

// Costs are cycles for this many elements.
inline constexpr int kCostElements = 16;

// values[i] = f(x[i]) and slopes[i] = f'(x[i]) for i < n, each with the bits that its own Loop
// gives, for little more than the price of one. Either result may be written over x.
using PairLoop = void (*)(int64_t n, void* values, void* slopes, const void* x);

// What only some primitives have.
struct PrimitiveTraits {
  MicroOp micro_op = MicroOp::kNone;
  // The C library's functions, where they have less latency on one number than the loop.
  float (*function32)(float) = nullptr;
  double (*function64)(double) = nullptr;
  const char* failure = nullptr;  // Why the loop returns false.
};

// All that the CPU knows of an elementwise op. One may take several rows, for different dtypes.
struct PrimitiveRow {
  const char* name;
  int arity;
  int cost;  // For float32 on AVX-512.
  bool predicate;
  PrimitiveTraits traits;
  Loop loops[kNumColumns];
  // For a slope: the primitive that it is the derivative of, and the loops that give both.
  const char* slope_of = "";
  PairLoop pairs[kNumColumns] = {};
};

struct PrimitiveTable {
  const PrimitiveRow* rows;
  int size;
};

// By the rows of the dtype table. Null for a pair that routines/casts.cc converts in other ways.
struct CastTable {
  struct {
    Loop to[kDTypes.size()];
  } from[kDTypes.size()];
};

// Pairwise reductions of a matrix along an axis that is not empty.
struct Reducer {
  // out[r] is the reduction of row r of a dense matrix.
  void (*rows)(int64_t rows, int64_t cols, const void* in, void* out);
  // out[c] is the reduction of column c. Rows are `stride` elements apart.
  void (*columns)(int64_t rows, int64_t cols, const void* in, int64_t stride, void* out);
};

struct ReducerTable {
  struct {
    Reducer of[kNumColumns];
  } reductions[4];
};

// How many elements apart the rows and the columns of a matrix are.
struct MatrixStrides {
  int64_t row;
  int64_t col;
};

// Copies a matrix that is not empty.
using MatrixCopy = void (*)(int64_t rows, int64_t cols, void* to, MatrixStrides to_strides,
                            const void* from, MatrixStrides from_strides);

struct CopyTable {
  MatrixCopy of_size[5];  // For elements of 1, 2, 4, 8 and 16 bytes.
};

UG_DECLARE_TABLE(PrimitiveTable, kPrimitives)
UG_DECLARE_TABLE(CastTable, kCasts)
UG_DECLARE_TABLE(ReducerTable, kReducers)
UG_DECLARE_TABLE(CopyTable, kCopies)

// Look-ups in the tables of the active instruction set.
const Reducer& FindReducer(Reduction reduction, DType dtype);
MatrixCopy FindMatrixCopy(size_t element_size);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_VECTOR_TABLES_H_
