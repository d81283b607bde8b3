#include "backends/cpu/linalg/orthogonal.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "backends/cpu/linalg/divide_and_conquer.h"
#include "backends/cpu/linalg/householder.h"
#include "backends/cpu/simd/linalg_routines.h"

namespace ug::cpu::linalg {
namespace {

// Copies a matrix, or its upper triangle, in units of a power of two near its largest element.
// Returns that unit, or NaN unless all that it has read is finite.
template <typename T>
double LoadScaled(const MatrixView<T>& from, const Matrix<double>& to, bool upper = false) {
  double largest = 0;
  for (int64_t i = 0; i < to.rows; ++i) {
    for (int64_t j = upper ? i : 0; j < to.columns; ++j) {
      to[i][j] = At(from, i, j);
      if (!std::isfinite(to[i][j])) return kNan<double>;
      largest = std::max(largest, std::abs(to[i][j]));
    }
  }
  const double unit = std::ldexp(1, std::ilogb(std::max(largest, 0x1p-1000))), inverse = 1 / unit;
  for (int64_t i = 0; i < to.rows; ++i) {
    for (int64_t j = upper ? i : 0; j < to.columns; ++j) to[i][j] *= inverse;
  }
  return unit;
}

// Column j of the result is row order[j] of `rows`, or row j past the end of `order`.
template <typename T>
void StoreAsColumns(const Matrix<double>& rows, absl::Span<const int64_t> order,
                    const Matrix<T>& to) {
  for (int64_t i = 0; i < to.rows; ++i) {
    for (int64_t j = 0; j < to.columns; ++j) to[i][j] = rows[j < order.size() ? order[j] : j][i];
  }
}

template <typename Key>
absl::Span<const int64_t> Ascending(const Matrix<int64_t>& order, const Key& key) {
  int64_t *begin = order.data, *end = begin + order.columns;
  std::iota(begin, end, 0);
  std::sort(begin, end,
            [&](int64_t i, int64_t j) { return std::tuple(key(i), i) < std::tuple(key(j), j); });
  return {begin, static_cast<size_t>(order.columns)};
}

bool LargestIsNegative(const Matrix<double>& rows, int64_t i) {
  double least = 0, most = 0;
  for (int64_t j = 0; j < rows.columns; ++j) {
    least = std::min(least, rows[i][j]);
    most = std::max(most, rows[i][j]);
  }
  return least + most < 0;
}

void Negate(const Matrix<double>& rows, int64_t i) {
  for (int64_t j = 0; j < rows.columns; ++j) rows[i][j] = -rows[i][j];
}

template <typename... T>
void FillWithNan(const Matrix<T>&... results) {
  (results.Fill(kNan<T>), ...);
}

}  // namespace

// A worker holds the scratch memory of one thread.
class QrWorker {
 public:
  QrWorker(ThreadPool& pool, int64_t m, int64_t n, int64_t vectors)
      : pool_(pool), a_(n, m), taus_(1, n), q_(vectors, m) {}

  template <typename T>
  bool Run(const Matrix<const T>& a, const Matrix<T>& q, const Matrix<T>& r) {
    const double unit = LoadScaled(a.transposed(), a_);
    if (std::isnan(unit)) return false;
    FormColumns(pool_, ReduceToTriangle(pool_, a_, taus_.data), q_);
    StoreAsColumns(q_, {}, q);
    for (int64_t i = 0; i < r.rows; ++i) {
      for (int64_t j = 0; j < r.columns; ++j) r[i][j] = j < i ? 0 : a_[j][i] * unit;
    }
    return true;
  }

 private:
  ThreadPool& pool_;
  const Scratch<double> a_, taus_, q_;
};

class EigenWorker {
 public:
  EigenWorker(ThreadPool& pool, int64_t n, int64_t vectors)
      : pool_(pool),
        a_(WholeBlocks(n), WholeBlocks(n)),
        work_(4, WholeBlocks(n)),
        lines_(3, n),
        vectors_(vectors, n),
        order_(1, n) {}

  template <typename T>
  bool Run(const Matrix<const T>& a, T* values, const Matrix<T>& vectors) {
    a_.Fill(0);
    const double unit = LoadScaled(a.transposed(), a_.Part(0, 0, a.rows, a.rows), /*upper=*/true);
    if (std::isnan(unit)) return false;
    const Band band = {lines_[0], lines_[1], a.rows};
    const Reflections q = ReduceToTridiagonal(a_, work_, lines_[2], band);
    vectors_.SetDiagonal(1);
    if (ShouldStop(0) || !DivideSymmetric(pool_, band, vectors_)) return false;
    const auto order = Ascending(order_, [&](int64_t i) { return band.diagonal[i]; });
    for (int64_t i = 0; i < band.size; ++i) values[i] = band.diagonal[order[i]] * unit;
    if (vectors_.rows == 0) return true;
    Reflect(pool_, q, vectors_.From(0, 1));
    for (int64_t i = 0; i < band.size; ++i) {
      if (LargestIsNegative(vectors_, i)) Negate(vectors_, i);
    }
    StoreAsColumns(vectors_, order, vectors);
    return true;
  }

 private:
  static int64_t WholeBlocks(int64_t n) {
    return (n + SymmetricJob::kBlock - 1) / SymmetricJob::kBlock * SymmetricJob::kBlock;
  }

  ThreadPool& pool_;
  const Scratch<double> a_, work_, lines_, vectors_;
  const Scratch<int64_t> order_;
};

// Works on a tall [m,n] matrix, the transpose of a wide one, and of that on the square R of its QR.
class SvdWorker {
 public:
  SvdWorker(ThreadPool& pool, int64_t m, int64_t n, int64_t left_vectors)
      : pool_(pool),
        tall_(n, m),
        square_(m > n ? n : 0, n),
        right_reflections_(std::max<int64_t>(n - 1, 0), std::max<int64_t>(n - 1, 0)),
        lines_(9, n),
        left_(left_vectors, m),
        right_(std::min(left_vectors, n), n),
        order_(1, n) {}

  template <typename T>
  bool Run(const Matrix<const T>& a, T* values, const Matrix<T>& u, const Matrix<T>& v) {
    const int64_t n = tall_.rows;
    const bool wide = a.columns > a.rows, oblong = a.columns != a.rows;
    const double unit = LoadScaled(wide ? a.view() : a.transposed(), tall_);
    if (std::isnan(unit)) return false;
    const Reflections q = oblong ? ReduceToSquare() : Reflections{};
    const Reflections left = {oblong ? square_ : tall_, lines_[2]};
    const Reflections right = {right_reflections_, lines_[3]};
    const Band band = {lines_[0], lines_[1], n};
    ReduceToBidiagonal(left, right, lines_.From(5, 0), band);
    left_.SetDiagonal(1);
    right_.SetDiagonal(1);
    const Matrix<double> square_left = left_.Part(0, 0, right_.rows, right_.rows);
    if (ShouldStop(0) || !DivideBidiagonal(pool_, band, square_left, right_)) return false;
    const auto order = Ascending(order_, [&](int64_t i) { return -std::abs(band.diagonal[i]); });
    for (int64_t i = 0; i < n; ++i) values[i] = std::abs(band.diagonal[order[i]]) * unit;
    if (left_.rows == 0) return true;

    Reflect(pool_, left, square_left);
    Reflect(pool_, q, left_);
    Reflect(pool_, right, right_.From(0, 1));
    const Matrix<double>&of_u = wide ? right_ : left_, &of_v = wide ? left_ : right_;
    for (int64_t i = 0; i < n; ++i) {
      const bool flips = LargestIsNegative(of_v, i);
      if (flips) Negate(of_v, i);
      if (flips != (band.diagonal[i] < 0)) Negate(of_u, i);
    }
    StoreAsColumns(of_u, order, u);
    StoreAsColumns(of_v, order, v);
    return true;
  }

 private:
  Reflections ReduceToSquare() {
    const Reflections q = ReduceToTriangle(pool_, tall_, lines_[4]);
    square_.Fill(0);
    for (int64_t j = 0; j < square_.rows; ++j) std::copy_n(tall_[j], j + 1, square_[j]);
    return q;
  }

  ThreadPool& pool_;
  const Scratch<double> tall_, square_, right_reflections_, lines_, left_, right_;
  const Scratch<int64_t> order_;
};

template <typename T>
void Qr(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& q, const Stack<T>& r) {
  ForEachMatrix(pool, a, 0.5, [&] {
    return [&, worker = QrWorker(pool, a.rows, a.columns, q.columns)](int64_t i) mutable {
      if (!worker.Run(a[i], q[i], r[i])) FillWithNan(q[i], r[i]);
    };
  });
}

template <typename T>
void SymmetricEigen(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& values,
                    const Stack<T>& vectors) {
  ForEachMatrix(pool, a, 2, [&] {
    return [&, worker = EigenWorker(pool, a.rows, vectors.columns)](int64_t i) mutable {
      if (!worker.Run(a[i], values[i].data, vectors[i])) FillWithNan(values[i], vectors[i]);
    };
  });
}

template <typename T>
void Svd(ThreadPool& pool, const Stack<const T>& a, const Stack<T>& values, const Stack<T>& u,
         const Stack<T>& v) {
  const int64_t m = std::max(a.rows, a.columns), n = std::min(a.rows, a.columns);
  ForEachMatrix(pool, a, 4, [&] {
    return [&, worker = SvdWorker(pool, m, n, std::max(u.columns, v.columns))](int64_t i) mutable {
      if (!worker.Run(a[i], values[i].data, u[i], v[i])) FillWithNan(values[i], u[i], v[i]);
    };
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define UG_INSTANTIATE(T)                                                                 \
  template void Qr(ThreadPool&, const Stack<const T>&, const Stack<T>&, const Stack<T>&); \
  template void SymmetricEigen(ThreadPool&, const Stack<const T>&, const Stack<T>&,       \
                               const Stack<T>&);                                          \
  template void Svd(ThreadPool&, const Stack<const T>&, const Stack<T>&, const Stack<T>&, \
                    const Stack<T>&);
// NOLINTEND(bugprone-macro-parentheses)
UG_INSTANTIATE(float)
UG_INSTANTIATE(double)
#undef UG_INSTANTIATE

}  // namespace ug::cpu::linalg
