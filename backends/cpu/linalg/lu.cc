#include "backends/cpu/linalg/lu.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/cpu/linalg/triangular.h"
#include "core/platform/interruption.h"

namespace ug::cpu::linalg {
namespace {

template <typename T>
class Elimination {
 public:
  Elimination(ThreadPool& pool, const Matrix<T>& a, int64_t* order)
      : pool_(pool), a_(a), order_(order) {}

  // Factors the columns [begin, end), to which those before have been applied.
  void Factor(int64_t begin, int64_t end) {
    if (end - begin <= 8 || a_.rows - begin <= 16) return FactorNarrow(begin, end);
    const int64_t middle = begin + Half(end - begin);
    Factor(begin, middle);
    Apply(begin, middle, end);
    Factor(middle, end);
  }

  // Applies the factored columns [begin, middle) to the columns [middle, end).
  void Apply(int64_t begin, int64_t middle, int64_t end) {
    const Matrix<T> upper = a_.Part(begin, middle, middle - begin, end - middle);
    SolveColumns<T>(pool_, {From(a_.view(), begin, begin), /*lower=*/true, /*unit=*/true}, upper);
    SubtractProduct(pool_, a_.Part(middle, middle, a_.rows - middle, end - middle),
                    From(a_.view(), middle, begin), upper.view(), upper.rows);
  }

  int sign() const { return sign_; }

 private:
  void FactorNarrow(int64_t begin, int64_t end) {
    const Matrix<T> a = a_;
    for (int64_t j = begin; j < end; ++j) {
      int64_t best = j;
      T largest = std::abs(a[j][j]);
      for (int64_t i = j + 1; i < a.rows; ++i) {
        if (std::abs(a[i][j]) > largest) largest = std::abs(a[best = i][j]);
      }
      if (best != j) Exchange(j, best);
      const T* top = a[j];
      const T pivot = largest == 0 ? 1 : top[j];
      for (int64_t i = j + 1; i < a.rows; ++i) {
        T* row = a[i];
        const T factor = row[j] /= pivot;
        for (int64_t k = j + 1; k < end; ++k) row[k] -= factor * top[k];
      }
    }
  }

  // Whole rows, so that no part has to catch up with the exchanges later.
  void Exchange(int64_t i, int64_t j) {
    constexpr int64_t kLine = 64 / sizeof(T);
    T *x = a_[i], *y = a_[j];
    int64_t left = a_.columns;
    for (T line[kLine]; left >= kLine; left -= kLine, x += kLine, y += kLine) {
      __builtin_memcpy(line, x, sizeof line);
      __builtin_memcpy(x, y, sizeof line);
      __builtin_memcpy(y, line, sizeof line);
    }
    std::swap_ranges(x, x + left, y);
    std::swap(order_[i], order_[j]);
    sign_ = -sign_;
  }

  ThreadPool& pool_;
  const Matrix<T> a_;
  int64_t* const order_;
  int sign_ = 1;
};

// `sign` times the cofactors of an upper triangle, into a matrix of zeros. Row j is the solution of
// u * x = det(u) * e_j by back substitution, in which each division by a pivot has become a
// multiplication of the other unknowns.
template <typename T>
void CofactorsWithoutDividing(const Matrix<T>& u, T sign, const Matrix<T>& cofactors) {
  T later_pivots = sign;
  for (int64_t j = u.rows - 1; j >= 0 && !ShouldStop(j * j); later_pivots *= u[j][j], --j) {
    T* x = cofactors[j];
    x[j] = later_pivots;
    for (int64_t i = j - 1; i >= 0; --i) {
      const T pivot = u[i][i];
      T sum = 0;
      for (int64_t k = i + 1; k <= j; ++k) {
        sum -= u[i][k] * x[k];
        x[k] *= pivot;
      }
      x[i] = sum;
    }
  }
}

}  // namespace

template <typename T>
int FactorLu(ThreadPool& pool, const Matrix<T>& a, int64_t* order) {
  std::iota(order, order + a.rows, 0);
  Elimination<T> elimination(pool, a, order);
  elimination.Factor(0, std::min(a.rows, a.columns));
  if (a.columns > a.rows && a.rows > 0) elimination.Apply(0, a.rows, a.columns);
  return elimination.sign();
}

// Those of a product are the product of its factors' own. det(U) * inverse(U) is accurate however
// small a pivot is, since both have the same rounded pivots.
template <typename T>
void Cofactors(ThreadPool& pool, const Matrix<T>& a, const Matrix<T>& work, int64_t* order,
               const Matrix<T>& cofactors) {
  const T sign = FactorLu(pool, a, order);
  T determinant = sign;
  for (int64_t i = 0; i < a.rows; ++i) determinant *= a[i][i];
  if (std::isnormal(determinant)) {
    work.SetDiagonal(determinant);
    SolveColumns<T>(pool, {a.transposed(), /*lower=*/true}, work);
  } else {
    work.Fill(0);
    CofactorsWithoutDividing(a, sign, work);
  }
  SolveColumns<T>(pool, {a.transposed(), /*lower=*/false, /*unit=*/true}, work);
  for (int64_t i = 0; i < a.rows; ++i) std::copy_n(work[i], a.rows, cofactors[order[i]]);
}

template int FactorLu(ThreadPool&, const Matrix<float>&, int64_t*);
template int FactorLu(ThreadPool&, const Matrix<double>&, int64_t*);
template void Cofactors(ThreadPool&, const Matrix<float>&, const Matrix<float>&, int64_t*,
                        const Matrix<float>&);
template void Cofactors(ThreadPool&, const Matrix<double>&, const Matrix<double>&, int64_t*,
                        const Matrix<double>&);

}  // namespace ug::cpu::linalg
