// Copies operands into the order in which register tiles read them.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_GEMM_PACKING_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_GEMM_PACKING_H_

#include <utility>

#include "backends/cpu/simd/gemm_routines.h"
#include "backends/cpu/simd/per_isa/dense_vector.h"

namespace ug::cpu::UG_ISA::dense {

// 6 x 4 sums fill 24 of AVX-512's 32 registers, and 6 x 2 fill 12 of the others' 16. Integer
// products are rare, and get less code.
template <typename T>
inline constexpr int kPanelVectors = std::is_integral_v<T> ? 1 : (kVectorBytes == 64 ? 4 : 2);
template <typename T>
inline constexpr int kPanel = kPanelVectors<T>* kLanes<T>;

template <typename T>
inline constexpr int kLine = 64 / sizeof(T);  // Elements in a cache line.

// Lane `i` of the low or high result of one step of a transposition; the second source's lanes are
// numbered from `lanes`. Steps within a 16-byte group interleave, and wider ones trade blocks.
constexpr int SourceLane(int i, int step, bool high, int lanes) {
  const int group = lanes * 16 / kVectorBytes;
  if (step < group) return i / group * group + i % group / 2 + high * group / 2 + i % 2 * lanes;
  return ((i & step) != 0 ? lanes + i - step : i) + high * step;
}

template <int kStep, bool kHigh, typename V, int... kIndex>
UG_LANEWISE V Shuffle(V a, V b, std::integer_sequence<int, kIndex...> /*lanes*/) {
  return __builtin_shufflevector(a, b, SourceLane(kIndex, kStep, kHigh, sizeof...(kIndex))...);
}

template <int kStep, typename V, int kCount>
UG_LANEWISE void Transpose(V (&rows)[kCount]) {
  if constexpr (kStep > 0) {
    constexpr auto kIndices = std::make_integer_sequence<int, kCount>();
    UG_UNROLLED for (int i = 0; i < kCount; ++i) {
      if ((i & kStep) != 0) continue;
      const V low = Shuffle<kStep, false>(rows[i], rows[i + kStep], kIndices);
      rows[i + kStep] = Shuffle<kStep, true>(rows[i], rows[i + kStep], kIndices);
      rows[i] = low;
    }
    Transpose<kStep / 2>(rows);
  }
}

// Packs up to one vector of columns, each of which is contiguous, into rows `width` apart.
template <typename T>
void PackTransposed(const T* from, int64_t stride, int64_t k, int64_t n, T* to, int64_t width) {
  constexpr int kSize = kLanes<T>;
  const auto square = [&](int64_t p, auto lanes, int64_t rows, int64_t columns) {
    Vector<T> block[kSize];
    const T* column = from + p;
    UG_UNROLLED for (int j = 0; j < kSize; ++j, column += stride) {
      block[j] = j < columns ? lanes.Load(column) : Vector<T>{};
    }
    Transpose<kSize / 2>(block);
    UG_UNROLLED for (int i = 0; i < kSize; ++i) {
      if (i < rows) AllLanes<T>::Store(to + (p + i) * width, block[i]);
    }
  };
  int64_t p = 0;
  for (; n == kSize && p + kSize <= k; p += kSize) square(p, AllLanes<T>(), kSize, kSize);
  for (; p < k; p += kSize) square(p, FirstLanes<T>{k - p}, k - p, n);
}

// Packs contiguous rows, a few at a time: reads run along memory, and writes fill whole lines.
template <typename T>
void PackWholePanels(const T* from, int64_t stride, int64_t k, int64_t n, T* to) {
  constexpr int kRowsAtOnce = 8;
  for (int64_t first = 0; first < k; first += kRowsAtOnce) {
    const int64_t last = Min(first + kRowsAtOnce, k);
    for (int64_t j = 0; j < n; j += kPanel<T>) {
      for (int64_t p = first; p < last; ++p) {
        UG_UNROLLED for (int v = 0; v < kPanel<T>; v += kLanes<T>) {
          if (v % kLine<T> == 0)
            __builtin_prefetch(from + (p + kRowsAtOnce) * stride + j + v, 0, 2);
          AllLanes<T>::Store(to + j * k + p * kPanel<T> + v,
                             AllLanes<T>::Load(from + p * stride + j + v));
        }
      }
    }
  }
}

template <typename T>
void PackPanels(const MatrixView<T>& b, int64_t k, int64_t n, T* panels) {
  const int64_t row_stride = b.row_stride, column_stride = b.column_stride;
  const int64_t whole = n & -kPanel<T>;
  int64_t j = 0;
  if (column_stride == 1 && whole > 0) {
    PackWholePanels(b.data, row_stride, k, whole, panels);
    j = whole;
  }
  for (; j < n; j += kLanes<T>) {
    const int64_t width = j < whole ? kPanel<T> : (n - whole + kLanes<T> - 1) & -kLanes<T>;
    const int64_t columns = Min(kLanes<T>, n - j);
    const T* from = b.data + j * column_stride;
    T* to = panels + (j & -kPanel<T>)*k + j % kPanel<T>;
    if (column_stride == 1 || columns == 1) {
      const FirstLanes<T> lanes = {columns};
      for (int64_t p = 0; p < k; ++p) {
        AllLanes<T>::Store(to + p * width, lanes.Load(from + p * row_stride));
      }
    } else if (row_stride == 1) {
      PackTransposed(from, column_stride, k, columns, to, width);
    } else {
      for (int64_t p = 0; p < k; ++p, from += row_stride, to += width) {
        for (int i = 0; i < kLanes<T>; ++i) to[i] = i < columns ? from[i * column_stride] : 0;
      }
    }
  }
}

// Copies kTerms columns of `a`, which lie `stride` apart, into each strip.
template <int kTerms, typename T>
UG_LANEWISE void CopyToStrips(const T* from, int64_t stride, int64_t m, T* to,
                              int64_t strip_stride) {
  // A copy of eight takes fewer moves than one of six, and the next column covers the excess.
  constexpr int kAtOnce = 8;
  static_assert(kAtOnce >= kTileRows && kAtOnce <= 2 * kTileRows);
  int64_t i = 0;
  for (; i + kAtOnce <= m; i += kTileRows, to += strip_stride) {
    UG_UNROLLED for (int p = 0; p < kTerms; ++p) {
      __builtin_memcpy(to + p * kTileRows, from + p * stride + i, kAtOnce * sizeof(T));
    }
  }
  for (; i < m; i += kTileRows, to += strip_stride) {
    UG_UNROLLED for (int p = 0; p < kTerms; ++p) {
      if (i + kTileRows <= m) {
        __builtin_memcpy(to + p * kTileRows, from + p * stride + i, kTileRows * sizeof(T));
        continue;
      }
      UG_UNROLLED for (int r = 0; r < kTileRows - 1; ++r) {
        if (i + r < m) to[p * kTileRows + r] = from[p * stride + i + r];
      }
    }
  }
}

template <typename T>
void PackStrips(const MatrixView<T>& a, int64_t m, int64_t k, T* strips, int64_t strip_stride) {
  constexpr int kTerms = 4, kTermsAhead = 12;
  const int64_t stride = a.column_stride;
  int64_t p = 0;
  for (; p + kTerms <= k; p += kTerms) {
    const T* from = a.data + p * stride;
    for (int64_t i = 0; i < m + kLine<T> - 1; i += kLine<T>) {
      UG_UNROLLED for (int q = 0; q < kTerms; ++q)
          __builtin_prefetch(from + (kTermsAhead + q) * stride + i, 0, 2);
    }
    CopyToStrips<kTerms>(from, stride, m, strips + p * kTileRows, strip_stride);
  }
  for (; p < k; ++p)
    CopyToStrips<1>(a.data + p * stride, stride, m, strips + p * kTileRows, strip_stride);
}

}  // namespace ug::cpu::UG_ISA::dense

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_PER_ISA_GEMM_PACKING_H_
