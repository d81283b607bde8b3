// Forward substitution and plane rotations, with a column in each lane.

#include "backends/cpu/simd/linalg_routines.h"
#include "backends/cpu/simd/per_isa/dense_vector.h"

namespace ug::cpu::UG_ISA {
namespace dense {
namespace {

constexpr int kVectors = 4;  // Side by side, to hide their latency.

template <int kCount, typename T, typename Lanes>
UG_LANEWISE void SubstituteColumns(const SubstitutionJob<T>& job, T* x, Lanes lanes) {
  for (int64_t i = 0; i < job.n; ++i) {
    const T* factor = job.triangle.data + i * job.triangle.row_stride;
    T* row = x;
    Vector<T> sums[kCount];
    UG_UNROLLED for (int v = 0; v < kCount; ++v) {
      sums[v] = lanes.Load(x + i * job.stride + v * kLanes<T>);
    }
    for (int64_t j = 0; j < i; ++j, factor += job.triangle.column_stride, row += job.stride) {
      const Vector<T> minus = -Broadcast(*factor);
      UG_UNROLLED for (int v = 0; v < kCount; ++v) {
        sums[v] = MultiplyAdd<T>(minus, lanes.Load(row + v * kLanes<T>), sums[v]);
      }
    }
    UG_UNROLLED for (int v = 0; v < kCount; ++v) {
      lanes.Store(row + v * kLanes<T>, job.unit ? sums[v] : sums[v] / Broadcast(*factor));
    }
  }
}

template <typename T>
void Substitute(const SubstitutionJob<T>& given) {
  const SubstitutionJob<T> job = given;
  int64_t j = 0;
  for (; j + kVectors * kLanes<T> <= job.columns; j += kVectors * kLanes<T>) {
    SubstituteColumns<kVectors>(job, job.x + j, AllLanes<T>());
  }
  ForEachVector<T>(job.columns - j, [&](int64_t column, auto lanes) {
    SubstituteColumns<1>(job, job.x + j + column, lanes);
  });
}

// A rotation's second row is mostly the first of the next, so it stays in registers.
template <int kCount, typename Lanes>
UG_LANEWISE void RotateColumns(const Rotation* r, const Rotation* end, double* rows, int64_t stride,
                               Lanes lanes) {
  constexpr int kStep = kLanes<double>;
  while (r != end) {
    double* first = rows + r->i * stride;
    Vector<double> x[kCount];
    UG_UNROLLED for (int v = 0; v < kCount; ++v) x[v] = lanes.Load(first + v * kStep);
    for (int64_t held = r->i; r != end && r->i == held; held = r->j, ++r) {
      const Vector<double> c = Broadcast(r->c), s = Broadcast(r->s);
      double* second = rows + r->j * stride;
      UG_UNROLLED for (int v = 0; v < kCount; ++v) {
        const Vector<double> y = lanes.Load(second + v * kStep);
        lanes.Store(first + v * kStep, MultiplyAdd<double>(c, x[v], s * y));
        x[v] = MultiplyAdd<double>(-s, x[v], c * y);
      }
      first = second;
    }
    UG_UNROLLED for (int v = 0; v < kCount; ++v) lanes.Store(first + v * kStep, x[v]);
  }
}

void Rotate(const Rotation* rotations, int64_t count, double* rows, int64_t stride,
            int64_t columns) {
  int64_t j = 0;
  for (; j + kVectors * kLanes<double> <= columns; j += kVectors * kLanes<double>) {
    RotateColumns<kVectors>(rotations, rotations + count, rows + j, stride, AllLanes<double>());
  }
  ForEachVector<double>(columns - j, [&](int64_t column, auto lanes) {
    RotateColumns<1>(rotations, rotations + count, rows + j + column, stride, lanes);
  });
}

}  // namespace
}  // namespace dense

constinit const LinalgTable kLinalgTable = {
    {dense::Substitute<float>}, {dense::Substitute<double>}, dense::Rotate};

}  // namespace ug::cpu::UG_ISA
