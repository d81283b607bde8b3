#include "backends/cpu/linalg/triangular.h"

#include <algorithm>

#include "backends/cpu/simd/linalg_routines.h"
#include "core/tensor/allocator.h"

namespace ug::cpu::linalg {
namespace {

constexpr int64_t kSubstitutionSize = 32;  // A triangle up to this size is not halved.
constexpr int64_t kStrip = 64;             // Right-hand sides that are worked on together.

// The job for n unknowns that lie `stride` apart. An upper triangle is taken from its end.
template <typename T>
SubstitutionJob<T> JobFor(const Triangle<T>& triangle, int64_t n, int64_t columns, T* x,
                          int64_t stride) {
  if (triangle.lower) return {n, columns, triangle.elements, triangle.unit, x, stride};
  const MatrixView<T> last = From(triangle.elements, n - 1, n - 1);
  const MatrixView<T> backwards = {last.data, -last.row_stride, -last.column_stride};
  return {n, columns, backwards, triangle.unit, x + (n - 1) * stride, -stride};
}

template <typename T>
void SubstituteInLanes(const SubstitutionJob<T>& job) {
  static const SubstitutionRoutine<T>& routine = UG_ACTIVE_TABLE(kLinalgTable);
  routine.substitute(job);
}

// The same for one right-hand side.
template <typename T>
void SubstituteOne(const SubstitutionJob<T>& job) {
  for (int64_t i = 0; i < job.n; ++i) {
    T sum = job.x[i * job.stride];
    for (int64_t j = 0; j < i; ++j) sum -= At(job.triangle, i, j) * job.x[j * job.stride];
    job.x[i * job.stride] = job.unit ? sum : sum / At(job.triangle, i, i);
  }
}

// Calls solve(first, count) for strips that cover `sides` right-hand sides of n unknowns.
template <typename Solve>
void ForEachStrip(ThreadPool& pool, int64_t sides, int64_t n, const Solve& solve) {
  pool.For((sides + kStrip - 1) / kStrip, 4 * n * (n + 8), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin * kStrip; i < end * kStrip; i += kStrip) {
      solve(i, std::min(kStrip, sides - i));
    }
  });
}

// The unknowns that can be found first, and the others.
struct Halves {
  Halves(int64_t n, bool lower)
      : first(lower ? 0 : Half(n)),
        first_size(lower ? Half(n) : n - Half(n)),
        second(lower ? Half(n) : 0),
        second_size(n - first_size) {}

  int64_t first, first_size, second, second_size;
};

template <typename T>
Triangle<T> Corner(Triangle<T> triangle, int64_t i) {
  triangle.elements = From(triangle.elements, i, i);
  return triangle;
}

}  // namespace

template <typename T>
void SolveColumns(ThreadPool& pool, const Triangle<T>& triangle, const Matrix<T>& x) {
  const int64_t n = x.rows;
  if (n == 0 || x.columns == 0) return;
  if (n <= kSubstitutionSize) {
    if (x.columns == 1) return SubstituteOne(JobFor(triangle, n, 1, x.data, x.stride));
    return ForEachStrip(pool, x.columns, n, [&](int64_t j, int64_t count) {
      SubstituteInLanes(JobFor(triangle, n, count, x.data + j, x.stride));
    });
  }
  const Halves h(n, triangle.lower);
  const Matrix<T> known = x.Part(h.first, 0, h.first_size, x.columns);
  const Matrix<T> rest = x.Part(h.second, 0, h.second_size, x.columns);
  SolveColumns(pool, Corner(triangle, h.first), known);
  SubtractProduct(pool, rest, From(triangle.elements, h.second, h.first), known.view(), known.rows);
  SolveColumns(pool, Corner(triangle, h.second), rest);
}

template <typename T>
void SolveRows(ThreadPool& pool, const Triangle<T>& triangle, const Matrix<T>& x) {
  const int64_t n = x.columns;
  if (n == 0 || x.rows == 0) return;
  if (n <= kSubstitutionSize) {
    if (x.rows == 1) return SubstituteOne(JobFor(triangle, n, 1, x.data, 1));
    return ForEachStrip(pool, x.rows, n, [&](int64_t i, int64_t count) {
      alignas(kAlignment) T elements[kSubstitutionSize * kStrip];
      const Matrix<T> rows = x.Part(i, 0, count, n), columns = {elements, n, count, kStrip};
      columns.Assign(rows.transposed());
      SubstituteInLanes(JobFor(triangle, n, count, columns.data, kStrip));
      rows.Assign(columns.transposed());
    });
  }
  const Halves h(n, triangle.lower);
  const Matrix<T> known = x.Part(0, h.first, x.rows, h.first_size);
  const Matrix<T> rest = x.Part(0, h.second, x.rows, h.second_size);
  SolveRows(pool, Corner(triangle, h.first), known);
  SubtractProduct(pool, rest, known.view(), Transposed(From(triangle.elements, h.second, h.first)),
                  known.columns);
  SolveRows(pool, Corner(triangle, h.second), rest);
}

template void SolveColumns(ThreadPool&, const Triangle<float>&, const Matrix<float>&);
template void SolveColumns(ThreadPool&, const Triangle<double>&, const Matrix<double>&);
template void SolveRows(ThreadPool&, const Triangle<float>&, const Matrix<float>&);
template void SolveRows(ThreadPool&, const Triangle<double>&, const Matrix<double>&);

}  // namespace ug::cpu::linalg
