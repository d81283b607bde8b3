#include "backends/cpu/linalg/cholesky.h"

#include <algorithm>
#include <cmath>

#include "backends/cpu/linalg/triangular.h"

namespace ug::cpu::linalg {
namespace {

constexpr int64_t kSmallCholesky = 12;
// The square blocks on a diagonal, up to this size, are updated whole.
constexpr int64_t kDiagonalBlock = 64;

// Copies the lower triangle, and as much above it as the diagonal blocks reach.
template <typename T>
void CopyLower(const T* from, const Matrix<T>& to) {
  const int64_t n = to.rows;
  if (n <= kDiagonalBlock) return void(std::copy_n(from, n * n, to.data));
  for (int64_t i = 0; i < n; ++i) std::copy_n(from + i * n, std::min(i + kDiagonalBlock, n), to[i]);
}

// The lower triangle of c -= a * b. It spoils the upper halves of the diagonal blocks.
template <typename T>
void SubtractFromLower(ThreadPool& pool, const Matrix<T>& c, const MatrixView<T>& a,
                       const MatrixView<T>& b, int64_t terms) {
  if (c.rows <= kDiagonalBlock) return SubtractProduct(pool, c, a, b, terms);
  const int64_t h = Half(c.rows);
  SubtractFromLower(pool, c.Part(0, 0, h, h), a, b, terms);
  SubtractProduct(pool, c.Part(h, 0, c.rows - h, h), From(a, h, 0), b, terms);
  SubtractFromLower(pool, c.From(h, h), From(a, h, 0), From(b, 0, h), terms);
}

template <typename T>
bool FactorSmall(const Matrix<T>& a) {
  const auto remainder = [&](int64_t i, int64_t j) {
    T sum = a[i][j];
    for (int64_t k = 0; k < j; ++k) sum -= a[i][k] * a[j][k];
    return sum;
  };
  for (int64_t j = 0; j < a.rows; ++j) {
    const T pivot = remainder(j, j);
    if (!(pivot > 0)) return false;
    const T root = a[j][j] = std::sqrt(pivot);
    for (int64_t i = j + 1; i < a.rows; ++i) a[i][j] = remainder(i, j) / root;
  }
  return true;
}

template <typename T>
bool FactorLower(ThreadPool& pool, const Matrix<T>& a) {
  if (a.rows <= kSmallCholesky) return FactorSmall(a);
  const int64_t h = Half(a.rows);
  const Matrix<T> below = a.Part(h, 0, a.rows - h, h), rest = a.From(h, h);
  if (!FactorLower(pool, a.Part(0, 0, h, h))) return false;
  SolveRows<T>(pool, {a.view(), /*lower=*/true}, below);
  SubtractFromLower(pool, rest, below.view(), below.transposed(), h);
  return FactorLower(pool, rest);
}

// PullBack with a first part of one column.
template <typename T>
void PullBackSmall(const MatrixView<T>& l, const Matrix<T>& g) {
  for (int64_t j = g.rows - 1; j >= 0; --j) {
    for (int64_t i = g.rows - 1; i >= j; --i) {
      T sum = g[i][j];
      for (int64_t k = g.rows - 1; k > j; --k) sum -= g[i][k] * At(l, k, j);
      g[i][j] = g[j][i] = sum / At(l, j, j);
    }
  }
}

// The steps of FactorLower in reverse. The lower triangle of g becomes the gradient plus its
// transpose, which is what a product needs of a finished part. So the upper one gets that too, if
// it is `needed`.
template <typename T>
void PullBack(ThreadPool& pool, const MatrixView<T>& l, const Matrix<T>& g, bool needed) {
  if (g.rows <= kSmallCholesky) return PullBackSmall(l, g);
  const int64_t h = Half(g.rows), others = g.rows - h;
  const Matrix<T> first = g.Part(0, 0, h, h), below = g.Part(h, 0, others, h), rest = g.From(h, h);
  PullBack(pool, From(l, h, h), rest, /*needed=*/true);
  SubtractProduct(pool, below, rest.view(), From(l, h, 0), others);
  SolveRows<T>(pool, {Transposed(l), /*lower=*/false}, below);
  const Matrix<T> above = g.Part(0, h, h, others);
  if (needed) above.Assign(below.transposed());
  SubtractFromLower(pool, first, needed ? above.view() : below.transposed(), From(l, h, 0), others);
  PullBack(pool, l, first, needed);
}

}  // namespace

template <typename T>
void Cholesky(ThreadPool& pool, const T* a, const Matrix<T>& l) {
  CopyLower(a, l);
  if (!FactorLower(pool, l)) l.Fill(kNan<T>);
  for (int64_t i = 1; i < l.rows; ++i) std::fill(l[i - 1] + i, l[i], 0);
}

template <typename T>
void CholeskyGradient(ThreadPool& pool, const T* l, const T* upstream, const Matrix<T>& gradient) {
  CopyLower(upstream, gradient);
  PullBack<T>(pool, {l, gradient.rows}, gradient, /*needed=*/false);
  for (int64_t i = 0; i < gradient.rows; ++i) {
    gradient[i][i] /= 2;
    std::fill(gradient[i] + i + 1, gradient[i + 1], 0);
  }
}

template void Cholesky(ThreadPool&, const float*, const Matrix<float>&);
template void Cholesky(ThreadPool&, const double*, const Matrix<double>&);
template void CholeskyGradient(ThreadPool&, const float*, const float*, const Matrix<float>&);
template void CholeskyGradient(ThreadPool&, const double*, const double*, const Matrix<double>&);

}  // namespace ug::cpu::linalg
