#include "backends/cpu/linalg/householder.h"

#include <Eigen/Householder>
#include <algorithm>
#include <utility>

#include "backends/cpu/linalg/triangular.h"

namespace ug::cpu::linalg {
namespace {

using Line = Eigen::Map<Eigen::VectorXd>;

constexpr int64_t kPanelReflections = 64;

// Makes x the reflection that takes it to a multiple of the first unit vector, and x[0] that
// multiple. Returns tau.
double MakeReflection(double* x, int64_t size) {
  double tau = 0, multiple = 0;
  Line(x, size).makeHouseholderInPlace(tau, multiple);
  x[0] = multiple;
  return tau;
}

void ReflectByOne(double* vector, double tau, const Matrix<double>& x) {
  if (tau == 0) return;
  const Line v(vector + 1, x.columns - 1);
  for (int64_t i = 0; i < x.rows; ++i) {
    Line tail(x[i] + 1, x.columns - 1);
    const double amount = tau * (x[i][0] + v.dot(tail));
    x[i][0] -= amount;
    tail -= amount * v;
  }
}

// The `count` reflections from `first` on, without the elements that they leave alone.
Reflections PanelAt(const Reflections& q, int64_t first, int64_t count) {
  const Matrix<double> rest = q.vectors.From(first, first);
  return {rest.Part(0, 0, std::min(count, rest.rows), rest.columns), q.taus + first};
}

// Q * x or Q' * x for each row x. With the vectors as the rows of V, Q is I - V' * inverse(S) * V,
// where S is the upper triangle of V * V' with 1 / tau on its diagonal.
void ReflectByPanel(ThreadPool& pool, const Reflections& q, bool transposed,
                    const Matrix<double>& x) {
  const int64_t count = q.vectors.rows, size = x.columns;
  if (count < 4 || x.rows < 8 || size < 32) {
    for (int64_t step = 0; step < count; ++step) {
      const int64_t j = transposed ? step : count - 1 - step;
      ReflectByOne(q.vectors[j] + j, q.taus[j], x.From(0, j));
    }
    return;
  }
  const Scratch<double> v(count, size), s(count, count), amounts(x.rows, count);
  v.Assign(q.vectors.view());
  for (int64_t j = 0; j < count; ++j) *std::fill_n(v[j], j, 0) = 1;
  RunGemm<double>(pool, {count, count, size, v.view(), v.transposed(), {s.data, s.stride}});
  for (int64_t j = 0; j < count; ++j) s[j][j] = 1 / q.taus[j];
  RunGemm<double>(pool,
                  {x.rows, count, size, x.view(), v.transposed(), {amounts.data, amounts.stride}});
  SolveRows<double>(pool, {s.view(), /*lower=*/transposed}, amounts);
  SubtractProduct(pool, x, amounts.view(), v.view(), count);
}

// The rows of an identity before a panel's own are still zero where it reflects.
void ReflectByAll(ThreadPool& pool, const Reflections& q, const Matrix<double>& x, bool identity) {
  for (int64_t panel = (q.vectors.rows + kPanelReflections - 1) / kPanelReflections; panel-- > 0;) {
    const int64_t j = panel * kPanelReflections;
    ReflectByPanel(pool, PanelAt(q, j, kPanelReflections), false, x.From(identity ? j : 0, j));
  }
}

// Each panel is reduced in narrower ones, and then applied to the rest.
Reflections ReduceInPanels(ThreadPool& pool, const Matrix<double>& a, double* taus, int64_t width) {
  const Reflections q = {a.Part(0, 0, std::min(a.rows, a.columns), a.columns), taus};
  for (int64_t j = 0; j < q.vectors.rows; j += width) {
    const Reflections panel = PanelAt(q, j, width);
    if (width == 1) {
      taus[j] = MakeReflection(a[j] + j, a.columns - j);
    } else {
      ReduceInPanels(pool, panel.vectors, panel.taus, width / 8);
    }
    ReflectByPanel(pool, panel, /*transposed=*/true, a.From(j + panel.vectors.rows, j));
  }
  return q;
}

}  // namespace

void Reflect(ThreadPool& pool, const Reflections& q, const Matrix<double>& x) {
  ReflectByAll(pool, q, x, /*identity=*/false);
}

void FormColumns(ThreadPool& pool, const Reflections& q, const Matrix<double>& x) {
  x.SetDiagonal(1);
  ReflectByAll(pool, q, x, /*identity=*/true);
}

Reflections ReduceToTriangle(ThreadPool& pool, const Matrix<double>& a, double* taus) {
  return ReduceInPanels(pool, a, taus, kPanelReflections);
}

// Reflecting both sides of A subtracts v * w' + w * v', with p = tau * A * v and
// w = p - tau * (p . v) * v / 2.
Reflections ReduceToTridiagonal(const Matrix<double>& a, double* taus, const Band& band) {
  const int64_t n = a.rows;
  for (int64_t j = 0; j + 1 < n && !ShouldStop((n - j) * (n - j)); ++j) {
    const int64_t size = n - j - 1;
    Line v(a[j] + j + 1, size), w(band.diagonal, size);
    const double tau = taus[j] = MakeReflection(v.data(), size);
    band.above[j] = std::exchange(v[0], 1);
    if (tau == 0) continue;
    Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> rest(a[j + 1] + j + 1, size, size,
                                                              Eigen::OuterStride<>(a.stride));
    w.noalias() = rest.selfadjointView<Eigen::Lower>() * (tau * v);
    w -= 0.5 * tau * w.dot(v) * v;
    rest.selfadjointView<Eigen::Lower>().rankUpdate(v, w, -1);
  }
  for (int64_t j = 0; j < n; ++j) band.diagonal[j] = a[j][j];
  return {a.Part(0, 1, n - 1, n - 1), taus};
}

void ReduceToBidiagonal(const Reflections& left, const Reflections& right, const Band& band) {
  const Matrix<double>& a = left.vectors;
  const int64_t n = a.rows;
  for (int64_t j = 0; j < n && !ShouldStop((n - j) * (n - j)); ++j) {
    const int64_t size = n - j - 1;
    left.taus[j] = MakeReflection(a[j] + j, n - j);
    if (size == 0) break;
    ReflectByOne(a[j] + j, left.taus[j], a.From(j + 1, j));

    double* v = right.vectors[j] + j;
    for (int64_t i = 0; i < size; ++i) v[i] = a[j + 1 + i][j];
    const double tau = right.taus[j] = MakeReflection(v, size);
    band.above[j] = std::exchange(v[0], 1);
    const Matrix<double> rest = a.From(j + 1, j + 1);
    Line amounts(band.diagonal, size);
    amounts.setZero();
    for (int64_t i = 0; i < size; ++i) amounts += v[i] * Line(rest[i], size);
    for (int64_t i = size - 1; i >= 0; --i) Line(rest[i], size) -= tau * v[i] * amounts;
  }
  for (int64_t j = 0; j < n; ++j) band.diagonal[j] = a[j][j];
}

}  // namespace ug::cpu::linalg
