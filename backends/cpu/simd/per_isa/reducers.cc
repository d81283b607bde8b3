// Reductions of a matrix along its rows or its columns.
//
// No accumulator takes more than kRun elements in turn. Longer axes are halved, so rounding errors
// grow with the logarithm of their length.

#include "backends/cpu/simd/per_isa/map.h"

namespace ug::cpu::UG_ISA {
namespace lanes {
namespace {

constexpr int kRun = 16;

constexpr int EvenLanes(int i, int /*lanes*/) { return 2 * i; }
constexpr int OddLanes(int i, int /*lanes*/) { return 2 * i + 1; }

template <Reduction kReduction, typename T>
class Reduce {
 public:
  static void Rows(int64_t rows, int64_t cols, const void* matrix, void* results) {
    const T* const in = static_cast<const T*>(matrix);
    const T* const end = in + rows * cols;
    T* const out = static_cast<T*>(results);
    int64_t row = 0;
    if constexpr (sizeof(T) > 1) {
      if (rows >= N) row = RowBatches(rows, cols, in, out);
    }
    for (; row < rows; ++row) {
      V v = FoldRow(in + row * cols, cols, end);
#pragma GCC unroll 6
      for (int width = N; width > 1; width /= 2) v = Merge(v, v);
      out[row] = FromIdentity(v)[0];
    }
  }

  static void Columns(int64_t rows, int64_t cols, const void* in, int64_t stride, void* out) {
    for (int64_t col = 0; col < cols; col += kStrip) {
      FoldStrip(rows, cols - col < kStrip ? cols - col : kStrip, static_cast<const T*>(in) + col,
                stride, static_cast<T*>(out) + col);
    }
  }

 private:
  using V = Vec<T>;
  using Limits = std::numeric_limits<T>;

  static constexpr int N = kLanes<T>;
  static constexpr int64_t kStrip = 2048 / sizeof(T);
  static constexpr T kIdentity = kReduction == Reduction::kSum    ? 0
                                 : kReduction == Reduction::kProd ? 1
                                 : kReduction == Reduction::kMax
                                     ? (kIsFloat<V> ? -kInfinity<T> : Limits::lowest())
                                     : (kIsFloat<V> ? kInfinity<T> : Limits::max());

  UG_LANEWISE static V Combine(V a, V b) {
    if constexpr (kReduction == Reduction::kSum) return Add(a, b);
    if constexpr (kReduction == Reduction::kProd) return Mul(a, b);
    return kReduction == Reduction::kMax ? Maximum(a, b) : Minimum(a, b);
  }

  // A sum starts from +0, so that it is never -0, whether or not its vectors were padded.
  UG_LANEWISE static V FromIdentity(V v) {
    if constexpr (kReduction == Reduction::kSum) return Add(v, Splat<V>(kIdentity));
    return v;
  }

  // Up to a vector of elements, filled out with the identity. Memory is readable up to `end`.
  UG_LANEWISE static V Padded(const T* in, int count, const T* end) {
    return FirstLanes<V>(count) ? LoadUpTo<V>(in, end - in) : Splat<V>(kIdentity);
  }

  // Halves the lanes that each row takes, so that the rows of both vectors fit in one.
  UG_LANEWISE static V Merge(V a, V b) {
    return Combine(Shuffle<EvenLanes>(a, b), Shuffle<OddLanes>(a, b));
  }

  // Merges the vectors source(first) to source(first + kVectors - 1) into one.
  template <int kVectors, typename Source>
  UG_LANEWISE static V MergeAll(const Source& source, int first = 0) {
    if constexpr (kVectors == 1) {
      return source(first);
    } else {
      const V low = MergeAll<kVectors / 2>(source, first);
      return Merge(low, MergeAll<kVectors / 2>(source, first + kVectors / 2));
    }
  }

  // Reduces N rows at a time, which share their shuffles. Returns how many rows it has done.
  [[gnu::noinline]] static int64_t RowBatches(int64_t rows, int64_t cols, const T* in, T* out) {
    const T* const end = in + rows * cols;
    int64_t row = 0;
    for (; row + N <= rows; row += N, in += N * cols) {
      const auto packed = [in](int i) { return Load<V>(in + i * N); };
      V results;
      if (cols == 2 || (cols == 4 && N >= 4)) {
        results = cols == 2 ? MergeAll<2>(packed) : MergeAll<4>(packed);
      } else if (cols <= N && end - in >= N * cols + N) {
        const Mask<V> used = FirstLanes<V>(cols);
        results =
            MergeAll<N>([&](int i) { return used ? Load<V>(in + i * cols) : Splat<V>(kIdentity); });
      } else {
        V folded[N];
        for (int i = 0; i < N; ++i) folded[i] = FoldRow(in + i * cols, cols, end);
        results = MergeAll<N>([&](int i) { return folded[i]; });
      }
      Store(out + row, FromIdentity(results));
    }
    return row;
  }

  // Reduces a row to one vector.
  UG_LANEWISE static V FoldRow(const T* in, int64_t n, const T* end) {
    if (n < N) return Padded(in, n, end);
    if (n > 4 * N * kRun) return FoldHalves(in, n, end);
    V a = Load<V>(in);
    int64_t i = N;
    if (n >= 4 * N) {
      V b = Load<V>(in + N), c = Load<V>(in + 2 * N), d = Load<V>(in + 3 * N);
      for (i = 4 * N; i + 4 * N <= n; i += 4 * N) {
        a = Combine(a, Load<V>(in + i));
        b = Combine(b, Load<V>(in + i + N));
        c = Combine(c, Load<V>(in + i + 2 * N));
        d = Combine(d, Load<V>(in + i + 3 * N));
      }
      a = Combine(Combine(a, b), Combine(c, d));
    }
    for (; i + N <= n; i += N) a = Combine(a, Load<V>(in + i));
    return i < n ? Combine(a, Padded(in + i, n - i, end)) : a;
  }

  [[gnu::noinline]] static V FoldHalves(const T* in, int64_t n, const T* end) {
    const int64_t half = n / (8 * N) * (4 * N);
    const V first = FoldRow(in, half, end);
    return Combine(first, FoldRow(in + half, n - half, end));
  }

  [[gnu::noinline]] static void FoldStrip(int64_t rows, int64_t cols, const T* in, int64_t stride,
                                          T* out) {
    if (rows > kRun) {
      alignas(kBytes) T halves[2 * kStrip];
      const int64_t half = (rows / 2 + kRun - 1) / kRun * kRun;
      FoldStrip(half, cols, in, stride, halves);
      FoldStrip(rows - half, cols, in + half * stride, stride, halves + kStrip);
      return FoldStrip(2, cols, halves, kStrip, out);
    }
    int64_t col = 0;
    for (; col + 2 * N <= cols; col += 2 * N) {
      V a = Load<V>(in + col), b = Load<V>(in + col + N);
      for (int64_t row = 1; row < rows; ++row) {
        a = Combine(a, Load<V>(in + row * stride + col));
        b = Combine(b, Load<V>(in + row * stride + col + N));
      }
      Store(out + col, FromIdentity(a));
      Store(out + col + N, FromIdentity(b));
    }
    for (; col < cols; col += N) {
      V a = LoadUpTo<V>(in + col, cols - col);
      for (int64_t row = 1; row < rows; ++row) {
        a = Combine(a, LoadUpTo<V>(in + row * stride + col, cols - col));
      }
      StoreUpTo(out + col, FromIdentity(a), cols - col);
    }
  }
};

template <Reduction kReduction, int kColumn, typename T = ColumnType<kColumn>>
using ReduceAt =
    Reduce<kReduction,
           std::conditional_t<kReduction == Reduction::kSum || kReduction == Reduction::kProd,
                              Signless<T>, T>>;

template <Reduction kReduction, int... kColumn>
constexpr auto ReducersFor(std::integer_sequence<int, kColumn...> /*columns*/) {
  return std::remove_extent_t<decltype(ReducerTable::reductions)>{
      {{ReduceAt<kReduction, kColumn>::Rows, ReduceAt<kReduction, kColumn>::Columns}...}};
}

}  // namespace
}  // namespace lanes

constinit const ReducerTable kReducers = {{
    lanes::ReducersFor<Reduction::kSum>(lanes::kColumns),
    lanes::ReducersFor<Reduction::kProd>(lanes::kColumns),
    lanes::ReducersFor<Reduction::kMax>(lanes::kColumns),
    lanes::ReducersFor<Reduction::kMin>(lanes::kColumns),
}};

}  // namespace ug::cpu::UG_ISA
