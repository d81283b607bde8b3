// Forward substitution and plane rotations, with a column in each lane.

#include "backends/cpu/simd/linalg_routines.h"
#include "backends/cpu/simd/per_isa/dense_vector.h"

namespace ug::cpu::UG_ISA {
namespace dense {
namespace {

template <int kVectors, typename T, typename Lanes>
UG_LANEWISE void SubstituteColumns(const SubstitutionJob<T>& job, T* x, Lanes lanes) {
  for (int64_t i = 0; i < job.n; ++i) {
    const T* factor = job.triangle.data + i * job.triangle.row_stride;
    T* row = x;
    Vector<T> sums[kVectors];
    UG_UNROLLED for (int v = 0; v < kVectors; ++v) {
      sums[v] = lanes.Load(x + i * job.stride + v * kLanes<T>);
    }
    for (int64_t j = 0; j < i; ++j, factor += job.triangle.column_stride, row += job.stride) {
      const Vector<T> minus = -Broadcast(*factor);
      UG_UNROLLED for (int v = 0; v < kVectors; ++v) {
        sums[v] = MultiplyAdd<T>(minus, lanes.Load(row + v * kLanes<T>), sums[v]);
      }
    }
    UG_UNROLLED for (int v = 0; v < kVectors; ++v) {
      lanes.Store(row + v * kLanes<T>, job.unit ? sums[v] : sums[v] / Broadcast(*factor));
    }
  }
}

template <typename T>
void Substitute(const SubstitutionJob<T>& given) {
  constexpr int kVectors = 4;  // Enough sums to hide their latency.
  const SubstitutionJob<T> job = given;
  int64_t j = 0;
  for (; j + kVectors * kLanes<T> <= job.columns; j += kVectors * kLanes<T>) {
    SubstituteColumns<kVectors>(job, job.x + j, AllLanes<T>());
  }
  ForEachVector<T>(job.columns - j, [&](int64_t column, auto lanes) {
    SubstituteColumns<1>(job, job.x + j + column, lanes);
  });
}

void Rotate(const Rotation* rotations, int64_t count, double* rows, int64_t stride,
            int64_t columns) {
  for (int64_t k = 0; k < count; ++k) {
    const Vector<double> c = Broadcast(rotations[k].c), s = Broadcast(rotations[k].s);
    double *first = rows + rotations[k].i * stride, *second = rows + rotations[k].j * stride;
    ForEachVector<double>(columns, [&](int64_t j, auto lanes) {
      const Vector<double> x = lanes.Load(first + j), y = lanes.Load(second + j);
      lanes.Store(first + j, MultiplyAdd<double>(c, x, s * y));
      lanes.Store(second + j, MultiplyAdd<double>(-s, x, c * y));
    });
  }
}

}  // namespace
}  // namespace dense

constinit const LinalgTable kLinalgTable = {
    {dense::Substitute<float>}, {dense::Substitute<double>}, dense::Rotate};

}  // namespace ug::cpu::UG_ISA
