#include "backends/cpu/linalg/householder.h"

#include <Eigen/Householder>
#include <algorithm>
#include <utility>

#include "backends/cpu/linalg/triangular.h"
#include "backends/cpu/simd/linalg_routines.h"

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

const LinalgTable& ReflectionRoutines() {
  static const LinalgTable& routines = UG_ACTIVE_TABLE(kLinalgTable);
  return routines;
}

void ReflectByOne(double* vector, double tau, const Matrix<double>& x) {
  if (tau == 0) return;
  const double kept = std::exchange(vector[0], 1);
  ReflectionRoutines().reflect_rows({vector, tau, x.data, x.rows, x.columns, x.stride});
  vector[0] = kept;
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
// w = p - tau * (p . v) * v / 2. That waits for the pass that multiplies by the next vector, u.
Reflections ReduceToTridiagonal(const Matrix<double>& a, const Matrix<double>& work, double* taus,
                                const Band& band) {
  constexpr int64_t kBlock = SymmetricJob::kBlock;
  const int64_t n = band.size;
  for (int64_t i = 0; i < n; ++i) {
    for (int64_t j = i / kBlock * kBlock; j < i; ++j) a[i][j] = a[j][i];
  }
  work.Fill(0);
  double *v = work[0], *w = work[1], *u = work[2], *p = work[3];
  for (int64_t j = 0; j < n && !ShouldStop((n - j) * (n - j)); ++j) {
    const int64_t next = j + 1, size = n - next;
    const double v_j = std::exchange(v[j], 0), w_j = std::exchange(w[j], 0);
    band.diagonal[j] = a[j][j] - 2 * v_j * w_j;
    if (size == 0) break;
    Line row(a[j] + next, size), vector(u + next, size), product(p + next, size);
    row -= v_j * Line(w + next, size) + w_j * Line(v + next, size);
    const double tau = taus[j] = MakeReflection(row.data(), size);
    band.above[j] = std::exchange(row[0], 1);
    u[j] = 0;
    vector = row;
    product.setZero();
    ReflectionRoutines().update_and_multiply({a.data, next, n, a.stride, v, w, u, p});
    std::fill(p + j / kBlock * kBlock, p + next, 0);
    product = tau * (product - 0.5 * tau * product.dot(vector) * vector);
    std::swap(u, v);
    std::swap(p, w);
  }
  return {a.Part(0, 1, n - 1, n - 1), taus};
}

// Reflecting the columns by u subtracts tau * u[i] * y from row i, with y = u' * A. That waits for
// the pass that reflects the rows. The same pass finds the next y, before its u has been scaled.
void ReduceToBidiagonal(const Reflections& left, const Reflections& right,
                        const Matrix<double>& work, const Band& band) {
  constexpr int64_t kLine = kAlignment / sizeof(double);
  const Matrix<double>& a = left.vectors;
  const int64_t n = a.rows;
  work.Fill(0);
  double *v = work[0], *y = work[1], *sum = work[2], *amounts = work[3];
  for (int64_t j = 0; j < n && !ShouldStop((n - j) * (n - j)); ++j) {
    const int64_t next = j + 1, size = n - next;
    Line row(a[j] + j, n - j);
    row -= amounts[j] * Line(y + j, n - j);
    left.taus[j] = MakeReflection(row.data(), n - j);
    band.diagonal[j] = row[0];
    if (size == 0) break;
    // The pass starts at a whole cache line, with v and y zero before column j.
    const int64_t start = j / kLine * kLine;
    Line(v + j, n - j) = row;
    v[j] = 1;
    Line(sum + start, n - start).setZero();
    ReflectionRoutines().reflect_both_sides(
        {{v + start, left.taus[j], a[next] + start, size, n - start, a.stride},
         j - start,
         y + start,
         amounts + next,
         sum + start});
    v[j] = y[j] = 0;

    Line u(right.vectors[j] + j, size), column(amounts + next, size);
    u = column;
    const double tau = right.taus[j] = MakeReflection(u.data(), size);
    const double beta = band.above[j] = std::exchange(u[0], 1);
    const double scale = tau == 0 ? 0 : 1 / (column[0] - beta);
    Line(y + next, size) = scale * (Line(sum + next, size) - beta * Line(a[next] + next, size));
    column = tau * u;
  }
}

}  // namespace ug::cpu::linalg
