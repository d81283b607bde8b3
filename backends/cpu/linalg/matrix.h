// What the factorisations share. Each halves its matrix until the parts are small, so that nearly
// all of its arithmetic is in products. A small matrix needs no product and no memory of its own.

#ifndef UNIGRAD_BACKENDS_CPU_LINALG_MATRIX_H_
#define UNIGRAD_BACKENDS_CPU_LINALG_MATRIX_H_

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "backends/cpu/routines/gemm.h"
#include "backends/cpu/simd/vector_tables.h"
#include "core/platform/interruption.h"
#include "core/tensor/allocator.h"

namespace ug::cpu::linalg {

template <typename T>
inline constexpr T kNan = std::numeric_limits<T>::quiet_NaN();

template <typename T>
MatrixView<T> Transposed(const MatrixView<T>& a) {
  return {a.data, a.column_stride, a.row_stride};
}

// The part whose first element is [i,j].
template <typename T>
MatrixView<T> From(const MatrixView<T>& a, int64_t i, int64_t j) {
  return {a.data + i * a.row_stride + j * a.column_stride, a.row_stride, a.column_stride};
}

template <typename T>
T At(const MatrixView<T>& a, int64_t i, int64_t j) {
  return a.data[i * a.row_stride + j * a.column_stride];
}

// Elements in contiguous rows.
template <typename T>
struct Matrix {
  T* data;
  int64_t rows, columns;
  int64_t stride = columns;

  T* operator[](int64_t i) const { return data + i * stride; }
  MatrixView<std::remove_const_t<T>> view() const { return {data, stride, 1}; }
  MatrixView<std::remove_const_t<T>> transposed() const { return {data, 1, stride}; }

  Matrix Part(int64_t i, int64_t j, int64_t height, int64_t width) const {
    return {height > 0 && width > 0 ? data + i * stride + j : data, height, width, stride};
  }
  Matrix From(int64_t i, int64_t j) const { return Part(i, j, rows - i, columns - j); }

  void Fill(T value) const {
    for (int64_t i = 0; i < rows; ++i) std::fill_n((*this)[i], columns, value);
  }
  void SetDiagonal(T value) const {
    Fill(0);
    for (int64_t i = 0; i < std::min(rows, columns); ++i) (*this)[i][i] = value;
  }
  // It must not be empty.
  void Assign(const MatrixView<T>& from) const {
    FindMatrixCopy(sizeof(T))(rows, columns, data, {stride, 1}, from.data,
                              {from.row_stride, from.column_stride});
  }
};

// A matrix that owns its elements, which start undefined.
template <typename T>
class Scratch : public Matrix<T> {
 public:
  Scratch(int64_t height, int64_t width)
      : Matrix<T>{nullptr, height, width, StrideFor(width)},
        block_(height * this->stride * sizeof(T)) {
    this->data = block_.data<T>();
  }

 private:
  // Long rows are an odd number of whole cache lines, so that a column uses all sets of the cache.
  static int64_t StrideFor(int64_t width) {
    constexpr int64_t kLine = kAlignment / sizeof(T);
    return width < 4 * kLine ? width : ((width + kLine - 1) / kLine | 1) * kLine;
  }

  Block block_;
};

// Dense matrices, one after another.
template <typename T>
struct Stack {
  T* data;
  int64_t count, rows, columns;

  Matrix<T> operator[](int64_t i) const { return {data + i * rows * columns, rows, columns}; }
};

// Shares a stack among threads. Each gets a function from `prepare`, which may hold scratch memory,
// and calls it with its indices. One takes about `weight` cycles for each term of a matrix product.
template <typename T, typename Prepare>
void ForEachMatrix(ThreadPool& pool, const Stack<T>& stack, double weight, const Prepare& prepare) {
  const double terms = std::min(stack.rows, stack.columns);
  const auto cycles = static_cast<int64_t>(20 + (4 + weight * terms) * stack.rows * stack.columns);
  pool.For(stack.count, std::min<int64_t>(cycles, 1 << 30), [&](int64_t begin, int64_t end) {
    auto run = prepare();
    for (int64_t i = begin; i < end && !ShouldStop(cycles); ++i) run(i);
  });
}

// Where to cut a size above 8, so that the first part is whole vectors or panels.
constexpr int64_t Half(int64_t size) {
  const int64_t unit = size > 64 ? 32 : 8;
  return (size + unit) / (2 * unit) * unit;
}

// c -= a * b, where `a` has `terms` columns.
template <typename T>
void SubtractProduct(ThreadPool& pool, const Matrix<T>& c, const MatrixView<T>& a,
                     const MatrixView<T>& b, int64_t terms) {
  RunGemm<T>(pool, {c.rows, c.columns, terms, a, b, {c.data, c.stride, -1, c.data, c.stride}});
}

}  // namespace ug::cpu::linalg

#endif  // UNIGRAD_BACKENDS_CPU_LINALG_MATRIX_H_
