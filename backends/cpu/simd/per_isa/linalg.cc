// The inner loops of the factorisations, with a column in each lane.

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

template <typename V>
UG_LANEWISE double SumOfLanes(V x) {
  constexpr int kHalf = lanes::kCount<V> / 2;
  if constexpr (kHalf == 1) {
    return x[0] + x[1];
  } else {
    lanes::Vec<double, kHalf> halves[2];
    __builtin_memcpy(halves, &x, sizeof x);
    return SumOfLanes(halves[0] + halves[1]);
  }
}

template <int kCount>
UG_LANEWISE void ReflectSomeRows(const ReflectionJob& job, double* x) {
  Vector<double> amounts[kCount] = {};
  ForEachVector<double>(job.columns, [&](int64_t j, auto lanes) {
    const Vector<double> v = lanes.Load(job.v + j);
    UG_UNROLLED for (int r = 0; r < kCount; ++r) {
      amounts[r] = MultiplyAdd<double>(v, lanes.Load(x + r * job.stride + j), amounts[r]);
    }
  });
  UG_UNROLLED for (int r = 0; r < kCount; ++r) {
    amounts[r] = Broadcast(-job.tau * SumOfLanes(amounts[r]));
  }
  ForEachVector<double>(job.columns, [&](int64_t j, auto lanes) {
    const Vector<double> v = lanes.Load(job.v + j);
    // All loads come first: one that overlaps a partial store would wait for it.
    Vector<double> old[kCount];
    UG_UNROLLED for (int r = 0; r < kCount; ++r) old[r] = lanes.Load(x + r * job.stride + j);
    UG_UNROLLED for (int r = 0; r < kCount; ++r) {
      lanes.Store(x + r * job.stride + j, MultiplyAdd<double>(amounts[r], v, old[r]));
    }
  });
}

[[gnu::flatten]] void ReflectRows(const ReflectionJob& given) {
  const ReflectionJob job = given;
  int64_t i = 0;
  for (; i + kVectors <= job.rows; i += kVectors) {
    ReflectSomeRows<kVectors>(job, job.x + i * job.stride);
  }
  for (; i < job.rows; ++i) ReflectSomeRows<1>(job, job.x + i * job.stride);
}

template <int kCount>
UG_LANEWISE void ReflectBothSidesOfRows(const TwoSidedJob& job, int64_t i) {
  const ReflectionJob& h = job.reflection;
  double* const x = h.x + i * h.stride;
  Vector<double> losses[kCount], amounts[kCount] = {}, multiples[kCount];
  UG_UNROLLED for (int r = 0; r < kCount; ++r) losses[r] = Broadcast(-job.amounts[i + r]);
  ForEachVector<double>(h.columns, [&](int64_t j, auto lanes) {
    const Vector<double> v = lanes.Load(h.v + j), y = lanes.Load(job.y + j);
    UG_UNROLLED for (int r = 0; r < kCount; ++r) {
      const Vector<double> a = MultiplyAdd<double>(losses[r], y, lanes.Load(x + r * h.stride + j));
      amounts[r] = MultiplyAdd<double>(v, a, amounts[r]);
    }
  });
  UG_UNROLLED for (int r = 0; r < kCount; ++r) {
    const double amount = -h.tau * SumOfLanes(amounts[r]);
    double& element = job.amounts[i + r];
    element = x[r * h.stride + job.column] - element * job.y[job.column] + amount;
    amounts[r] = Broadcast(amount);
    multiples[r] = Broadcast(element);
  }
  ForEachVector<double>(h.columns, [&](int64_t j, auto lanes) {
    const Vector<double> v = lanes.Load(h.v + j), y = lanes.Load(job.y + j);
    Vector<double> sum = lanes.Load(job.sum + j), a[kCount];
    UG_UNROLLED for (int r = 0; r < kCount; ++r) {
      a[r] = MultiplyAdd<double>(losses[r], y, lanes.Load(x + r * h.stride + j));
      a[r] = MultiplyAdd<double>(amounts[r], v, a[r]);
      sum = MultiplyAdd<double>(multiples[r], a[r], sum);
    }
    UG_UNROLLED for (int r = 0; r < kCount; ++r) lanes.Store(x + r * h.stride + j, a[r]);
    lanes.Store(job.sum + j, sum);
  });
}

[[gnu::flatten]] void ReflectBothSides(const TwoSidedJob& given) {
  const TwoSidedJob job = given;
  int64_t i = 0;
  for (; i + kVectors <= job.reflection.rows; i += kVectors)
    ReflectBothSidesOfRows<kVectors>(job, i);
  for (; i < job.reflection.rows; ++i) ReflectBothSidesOfRows<1>(job, i);
}

[[gnu::flatten]] PoleSums SumPoles(const double* weights, const double* poles, int64_t count,
                                   double x) {
  Vector<double> value = {}, slope = {};
  ForEachVector<double>(count, [&](int64_t i, auto lanes) {
    const Vector<double> inverse = Broadcast(1.0) / (lanes.Load(poles + i) - Broadcast(x));
    const Vector<double> term = lanes.Load(weights + i) * inverse;
    value += term;
    slope = MultiplyAdd<double>(term, inverse, slope);
  });
  return {SumOfLanes(value), SumOfLanes(slope)};
}

void UpdateAndMultiply(const SymmetricJob& given) {
  using Lanes = AllLanes<double>;
  constexpr int64_t kBlock = SymmetricJob::kBlock;
  const SymmetricJob job = given;
  for (int64_t i = job.first / kVectors * kVectors; i < job.size; i += kVectors) {
    Vector<double> vs[kVectors], ws[kVectors], us[kVectors], sums[kVectors] = {};
    UG_UNROLLED for (int r = 0; r < kVectors; ++r) {
      vs[r] = Broadcast(-job.v[i + r]);
      ws[r] = Broadcast(-job.w[i + r]);
      us[r] = Broadcast(job.u[i + r]);
    }
    const int64_t diagonal = i / kBlock * kBlock;
    for (int64_t j = diagonal; j < job.size; j += kLanes<double>) {
      const Vector<double> v = Lanes::Load(job.v + j), w = Lanes::Load(job.w + j);
      const Vector<double> u = Lanes::Load(job.u + j);
      Vector<double> mirrored = Lanes::Load(job.product + j);
      UG_UNROLLED for (int r = 0; r < kVectors; ++r) {
        double* at = job.a + (i + r) * job.stride + j;
        const Vector<double> a =
            MultiplyAdd<double>(vs[r], w, MultiplyAdd<double>(ws[r], v, Lanes::Load(at)));
        Lanes::Store(at, a);
        sums[r] = MultiplyAdd<double>(a, u, sums[r]);
        mirrored = MultiplyAdd<double>(a, us[r], mirrored);
      }
      if (j >= diagonal + kBlock) Lanes::Store(job.product + j, mirrored);
    }
    UG_UNROLLED for (int r = 0; r < kVectors; ++r) job.product[i + r] += SumOfLanes(sums[r]);
  }
}

}  // namespace
}  // namespace dense

constinit const LinalgTable kLinalgTable = {
    {dense::Substitute<float>}, {dense::Substitute<double>}, dense::Rotate,  dense::ReflectRows,
    dense::ReflectBothSides,    dense::UpdateAndMultiply,    dense::SumPoles};

}  // namespace ug::cpu::UG_ISA
