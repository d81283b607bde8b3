// The register tiles of matrix products.

#include <utility>

#include "backends/cpu/simd/gemm_routines.h"
#include "backends/cpu/simd/per_isa/dense_vector.h"
#include "backends/cpu/simd/per_isa/gemm_packing.h"

namespace ug::cpu::UG_ISA {
namespace dense {
namespace {

// Runs the statement that follows for row `r` and vector `v` of a kRows x kVectors tile.
#define UG_EACH_SUM \
  UG_UNROLLED for (int r = 0; r < kRows; ++r) UG_UNROLLED for (int v = 0; v < kVectors; ++v)

// The same, with `at` pointing into a matrix whose element [i,j] lies under the tile's corner.
#define UG_EACH_SUM_AT(matrix, stride)                     \
  const int64_t step = (stride);                           \
  auto* row = (matrix) + i * step + j;                     \
  UG_UNROLLED for (int r = 0; r < kRows; ++r, row += step) \
      UG_UNROLLED for (int v = 0; v < kVectors; ++v) if (auto* at = row + v * kLanes<T>; true)

// Takes the sums for c[i,j] and onwards through c's steps and stores them.
template <typename T, int kRows, int kVectors, typename Lanes>
UG_LANEWISE void Store(Vector<T> (&sums)[kRows][kVectors], const GemmOutput<T>& c, int64_t i,
                       int64_t j, Lanes lanes) {
  constexpr Vector<T> kZero = {};
  if (c.alpha != 1) {
    UG_EACH_SUM sums[r][v] *= Broadcast(c.alpha);
  }
  if (c.addend != nullptr) {
    UG_EACH_SUM_AT(c.addend, c.addend_stride) sums[r][v] += lanes.Load(at);
  }
  if (c.bias != nullptr) {
    UG_EACH_SUM sums[r][v] += lanes.Load(c.bias + j + v * kLanes<T>);
  }
  if (c.relu) {
    UG_EACH_SUM sums[r][v] = Larger<T>(kZero, sums[r][v]);
  }
  if (c.mask != nullptr) {
    UG_EACH_SUM_AT(c.mask, c.mask_stride) {
      sums[r][v] = AsSigned<T>(lanes.Load(at)) > 0 ? sums[r][v] : kZero;
    }
  }
  UG_EACH_SUM_AT(c.data, c.stride) lanes.Store(at, sums[r][v]);
}

// Stores a tile that ends inside a vector. One loop serves all shapes, which halves their code.
template <typename T>
[[gnu::noinline]] void StoreRagged(const Vector<T>* sums, int rows, int vectors,
                                   const GemmOutput<T>& output, int64_t i, int64_t j, int64_t n) {
  const GemmOutput<T> c = output;
  ForEachVector<T>(n - j, [&](int64_t column, auto lanes) {
    for (int r = 0; r < rows; ++r) {
      Vector<T> sum[1][1] = {{sums[r * vectors + column / kLanes<T>]}};
      Store(sum, c, i + r, j + column, lanes);
    }
  });
}

constexpr int kRowsAhead = 8;  // Of `b`: enough to hide the second-level cache.

template <int kCount, typename T>
UG_LANEWISE void Prefetch(const T* from) {
  UG_UNROLLED for (int i = 0; i < kCount; i += kLine<T>) __builtin_prefetch(from + i);
}

// sums += a[:, offset] * b[0, :]
template <typename T, int kRows, int kVectors>
UG_LANEWISE void AddOuterProduct(Vector<T> (&sums)[kRows][kVectors], const T* (&a)[kRows],
                                 int64_t offset, const T* b) {
  Vector<T> row[kVectors];
  UG_UNROLLED for (int v = 0; v < kVectors; ++v) row[v] = AllLanes<T>::Load(b + v * kLanes<T>);
  UG_EACH_SUM sums[r][v] = MultiplyAdd<T>(Broadcast(a[r][offset]), row[v], sums[r][v]);
}

// The offsets of successive terms in a row of `a`.
struct EvenOffsets {
  UG_LANEWISE int64_t Next() { return (offset += stride) - stride; }
  int64_t stride, offset = 0;
};
struct ListedOffsets {
  UG_LANEWISE int64_t Next() { return *offsets++; }
  const int64_t* offsets;
};

template <int kUnroll, bool kPrefetch, typename T, int kRows, int kVectors, typename Offsets>
UG_LANEWISE void AddTerms(Vector<T> (&sums)[kRows][kVectors], const T* (&a)[kRows], Offsets offsets,
                          const T* b, int64_t b_stride, int64_t k) {
  for (int64_t rounds = k / kUnroll; rounds != 0; --rounds) {
    UG_UNROLLED for (int step = 0; step < kUnroll; ++step, b += b_stride) {
      if constexpr (kPrefetch) Prefetch<kVectors * kLanes<T>>(b + kRowsAhead * b_stride);
      AddOuterProduct(sums, a, offsets.Next(), b);
    }
  }
  if constexpr (kUnroll > 1) AddTerms<1, false>(sums, a, offsets, b, b_stride, k % kUnroll);
}

// Picks the loop. With 16 registers a step has so little arithmetic that counting and advancing
// show, so the full-size tile is unrolled, and knows the strides of packed operands as constants.
template <typename T, int kRows, int kVectors>
UG_LANEWISE void AddAllTerms(Vector<T> (&sums)[kRows][kVectors], const T* (&a)[kRows],
                             const TileJob<T>& job, const T* b, int64_t b_stride) {
  constexpr bool kLarge = kVectors == kPanelVectors<T> && kRows > 3;
  constexpr int kUnroll = kLarge && kRows == kTileRows && kVectorBytes < 64 ? 4 : 1;
  const int64_t k = job.k, a_stride = job.a.column_stride;
  if (job.a_columns != nullptr) {
    const ListedOffsets listed = {job.a_columns};
    if (kUnroll > 1 && b_stride == kPanel<T>) {
      return AddTerms<kUnroll, true>(sums, a, listed, b, kPanel<T>, k);
    }
    return AddTerms<1, kLarge>(sums, a, listed, b, b_stride, k);
  }
  if (kUnroll > 1 && b_stride == kPanel<T>) {
    if (a_stride == 1) return AddTerms<kUnroll, true>(sums, a, EvenOffsets{1}, b, kPanel<T>, k);
    if (a_stride == kTileRows) {
      return AddTerms<kUnroll, true>(sums, a, EvenOffsets{kTileRows}, b, kPanel<T>, k);
    }
  }
  if (kLarge && job.prefetch_b) {
    return AddTerms<1, true>(sums, a, EvenOffsets{a_stride}, b, b_stride, k);
  }
  AddTerms<1, false>(sums, a, EvenOffsets{a_stride}, b, b_stride, k);
}

// Computes kRows rows from `i`, for the columns [j, end): all the whole panels, or the edge.
template <typename T, int kRows, int kVectors>
void TileRow(const TileJob<T>& job, int64_t i, int64_t j, int64_t end, const T* panel,
             int64_t b_stride) {
  constexpr int kWidth = kVectors * kLanes<T>;
  const T* a[kRows];
  if (job.a_rows != nullptr) {
    UG_UNROLLED for (int r = 0; r < kRows; ++r) a[r] = job.a.data + job.a_rows[i + r];
  } else {
    UG_UNROLLED for (int r = 0; r < kRows; ++r) a[r] = job.a.data + (i + r) * job.a.row_stride;
  }
  for (; j < end; j += kWidth, panel += job.b.panel_stride) {
    Vector<T> sums[kRows][kVectors];
    UG_EACH_SUM sums[r][v] = Vector<T>{};
    if (job.k >= 128) {  // Time enough for the result's lines to arrive.
      const T* c = job.c.data + i * job.c.stride + j;
      _Pragma("GCC unroll 1") for (int r = 0; r < kRows; ++r, c += job.c.stride)
          Prefetch<kWidth>(c);
    }
    AddAllTerms(sums, a, job, panel, b_stride);
    if (j + kWidth <= end) {
      Store(sums, job.c, i, j, AllLanes<T>());
    } else {
      Vector<T> spilled[kRows * kVectors];
      UG_EACH_SUM spilled[r * kVectors + v] = sums[r][v];
      StoreRagged(spilled, kRows, kVectors, job.c, i, j, end);
    }
  }
}

// Covers the columns [j, end) of all rows with tiles kVectors wide and up to sizeof...(kRow) high.
template <typename T, int kVectors, int... kRow>
void TileColumns(const TileJob<T>& job, int64_t j, int64_t end, const T* panel, int64_t b_stride,
                 std::integer_sequence<int, kRow...> /*heights*/) {
  constexpr int kMost = sizeof...(kRow);
  static constexpr decltype(&TileRow<T, 1, 1>) kTiles[] = {TileRow<T, kRow + 1, kVectors>...};
  for (int64_t i = 0, rows = 0; i < job.m; i += rows) {
    // A low tile has too few sums to hide their latency, so the last two share their rows evenly.
    const int64_t left = job.m - i;
    rows = left >= 2 * kMost ? kMost : (left > kMost ? (left + 1) / 2 : left);
    kTiles[rows - 1](job, i, j, end, panel, b_stride);
  }
}

// Picks the narrowest tile that spans the columns. Narrow ones are higher, up to the eight row
// pointers that fit the integer registers.
template <typename T, int kVectors = kPanelVectors<T>>
void Tiles(const TileJob<T>& job, int64_t j, int64_t end, const T* panel, int64_t b_stride) {
  if constexpr (kVectors > 1) {
    if (end - j <= (kVectors - 1) * kLanes<T>) {
      return Tiles<T, kVectors - 1>(job, j, end, panel, b_stride);
    }
  }
  constexpr int kRows = std::is_integral_v<T> ? 3 : (kVectors == kPanelVectors<T> ? kTileRows : 8);
  TileColumns<T, kVectors>(job, j, end, panel, b_stride, std::make_integer_sequence<int, kRows>());
}

template <typename T>
void Multiply(const TileJob<T>& job) {
  const int64_t whole = job.n & -kPanel<T>;
  if (whole > 0) Tiles(job, 0, whole, job.b.data, job.b.row_stride);
  if (whole < job.n) Tiles(job, whole, job.n, job.b.edge, job.b.edge_stride);
}

// Keeps a single element in lane 0.
template <typename T>
struct OneLane {
  UG_LANEWISE static Vector<T> Load(const T* from) { return Broadcast(*from); }
  UG_LANEWISE static void Store(T* to, Vector<T> x) { *to = x[0]; }
};

template <typename T>
void Tiny(int64_t m, int64_t n, int64_t k, const MatrixView<T>& a, const MatrixView<T>& b,
          const GemmOutput<T>& c) {
  const auto column = [&](int64_t j, auto lanes) {
    for (int64_t i = 0; i < m; ++i) {
      Vector<T> sum[1][1] = {};
      const T *x = a.data + i * a.row_stride, *y = b.data + j * b.column_stride;
      for (int64_t p = 0; p < k; ++p, x += a.column_stride, y += b.row_stride) {
        sum[0][0] = MultiplyAdd<T>(Broadcast(*x), lanes.Load(y), sum[0][0]);
      }
      Store(sum, c, i, j, lanes);
    }
  };
  if (b.column_stride == 1 && n > 2) return ForEachVector<T>(n, column);
  for (int64_t j = 0; j < n; ++j) column(j, OneLane<T>());
}

// Folds the upper half of the first 2 * kStep lanes onto the lower, until lane 0 has the total.
template <int kStep, typename V, int... kIndex>
UG_LANEWISE auto SumLanes(V x, std::integer_sequence<int, kIndex...> indices) {
  if constexpr (kStep == 0) {
    return x[0];
  } else {
    return SumLanes<kStep / 2>(x + __builtin_shufflevector(x, x, (kIndex ^ kStep)...), indices);
  }
}

// The dot products of up to four rows of x, from `i`, with kVectors rows of y, from `j`.
template <typename T, int kVectors>
void DotTile(const DotJob<T>& job, int64_t i, int64_t j) {
  constexpr int kRows = 4;
  constexpr int64_t kBlock = 256 * kLanes<T>;
  const T* x[kRows];
  UG_UNROLLED for (int r = 0; r < kRows; ++r) {
    x[r] = job.x + Min(i + r, job.x_rows - 1) * job.x_stride;
  }
  const T* y = job.y + j * job.y_stride;
  Vector<T> totals[kRows][kVectors];
  UG_EACH_SUM totals[r][v] = Vector<T>{};
  for (int64_t first = 0; first < job.k; first += kBlock) {
    Vector<T> sums[kRows][kVectors];
    UG_EACH_SUM sums[r][v] = Vector<T>{};
    ForEachVector<T>(Min(kBlock, job.k - first), [&](int64_t p, auto lanes) {
      UG_EACH_SUM {
        sums[r][v] = MultiplyAdd<T>(lanes.Load(x[r] + first + p),
                                    lanes.Load(y + v * job.y_stride + first + p), sums[r][v]);
      }
    });
    UG_EACH_SUM totals[r][v] += sums[r][v];
  }
  UG_EACH_SUM {
    if (i + r >= job.x_rows) continue;
    job.sums[(i + r) * job.x_step + (j + v) * job.y_step] =
        SumLanes<kLanes<T> / 2>(totals[r][v], std::make_integer_sequence<int, kLanes<T>>());
  }
}

template <typename T>
void Dots(const DotJob<T>& job) {
  for (int64_t i = 0; i < job.x_rows; i += 4) {
    int64_t j = 0;
    for (; j + 2 <= job.y_rows; j += 2) DotTile<T, 2>(job, i, j);
    if (j < job.y_rows) DotTile<T, 1>(job, i, j);
  }
}

template <typename T>
void Finish(const T* sums, int64_t count, int64_t stride, int64_t m, int64_t n,
            const GemmOutput<T>& output) {
  const GemmOutput<T> c = output;
  for (int64_t i = 0; i < m; ++i) {
    ForEachVector<T>(n, [&](int64_t j, auto lanes) {
      Vector<T> total[1][1] = {{lanes.Load(sums + i * stride + j)}};
      for (int64_t s = 1; s < count; ++s)
        total[0][0] += lanes.Load(sums + (s * m + i) * stride + j);
      Store(total, c, i, j, lanes);
    });
  }
}

// Half of the second-level cache of the usual CPUs with each instruction set.
constexpr int64_t kCacheBytes = (kVectorBytes == 64 ? 512 : 256) << 10;

// A wider panel makes better use of each cache line and page of a `b` that is left in place.
constexpr int64_t kRowsInPlace = kVectorBytes == 64 ? 256 : 48;

template <typename T>
constexpr GemmRoutines<T> kRoutines = {kLanes<T>,     kPanel<T>,    kCacheBytes, kRowsInPlace,
                                       Multiply<T>,   Tiny<T>,      Dots<T>,     Finish<T>,
                                       PackPanels<T>, PackStrips<T>};

}  // namespace
}  // namespace dense

constinit const GemmTable kGemmTable = {dense::kRoutines<float>, dense::kRoutines<double>,
                                        dense::kRoutines<int32_t>, dense::kRoutines<int64_t>};

}  // namespace ug::cpu::UG_ISA
