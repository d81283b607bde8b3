#include "backends/cpu/routines/scan.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace ug::cpu {
namespace {

// This many neighbouring columns are walked together, so that memory is read in order.
constexpr int64_t kScanStrip = 128;
// From this length on, it pays to reduce a row with vectors and then look for the result in it.
constexpr int64_t kLongRow = 32;
// A running sum of float64 takes this many terms at a time.
constexpr int64_t kTermsAtOnce = 128;

// Calls walk(outer index, first column, columns) for every strip. A lone column has a constant
// width, which lets its state stay in a register.
template <typename Walk>
void ForEachStrip(ThreadPool& pool, AxisSplit split, const Walk& walk) {
  const int64_t strips = (split.inner + kScanStrip - 1) / kScanStrip;
  const int64_t cycles = 2 * split.n * std::min(split.inner, kScanStrip);
  pool.For(split.outer * strips, cycles, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (split.inner == 1) {
        walk(i, 0, std::integral_constant<int64_t, 1>());
      } else {
        const int64_t col = i % strips * kScanStrip;
        walk(i / strips, col, std::min(kScanStrip, split.inner - col));
      }
    }
  });
}

// Moves as much of `recent` into `settled` as that can hold, and changes their sum by nothing.
void Settle(double& settled, double& recent) {
  const double sum = settled + recent, taken = sum - settled;
  recent = std::isfinite(sum) ? (settled - (sum - taken)) + (recent - taken) : 0;
  settled = sum;
}

template <bool kProduct, typename T>
void ScanAs(ThreadPool& pool, AxisSplit split, ScanOptions options, const T* in, T* out) {
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;
  // No wider type carries a sum of float64, so it is kept in two parts.
  constexpr bool kBlocked = !kProduct && std::is_same_v<T, double>;
  ForEachStrip(pool, split, [&](int64_t outer, int64_t col, auto width) {
    Total totals[kScanStrip], settled[kScanStrip];
    std::fill_n(totals, int64_t{width}, kProduct ? 1 : 0);
    if constexpr (kBlocked) std::fill_n(settled, int64_t{width}, 0);
    for (int64_t step = 0; step < split.n; ++step) {
      const int64_t row = options.reverse ? split.n - 1 - step : step;
      const int64_t at = (outer * split.n + row) * split.inner + col;
      for (int64_t i = 0; i < width; ++i) {
        const Total before = totals[i], x = in[at + i];
        totals[i] = kProduct ? before * x : before + x;
        const Total result = options.exclusive ? before : totals[i];
        out[at + i] = static_cast<T>(kBlocked ? settled[i] + result : result);
      }
      if constexpr (kBlocked) {
        if ((step + 1) % kTermsAtOnce != 0) continue;
        for (int64_t i = 0; i < width; ++i) Settle(settled[i], totals[i]);
      }
    }
  });
}

template <typename T>
int64_t FindExtreme(const Reducer& reducer, const T* row, int64_t n) {
  T extreme;
  reducer.rows(1, n, row, &extreme);
  return (std::isnan(extreme) ? std::find_if(row, row + n, [](T x) { return std::isnan(x); })
                              : std::find(row, row + n, extreme)) -
         row;
}

void WriteIndices(const int64_t* indices, int64_t count, DType dtype, int64_t at, void* out) {
  VisitDType<kIndices>(dtype, [&]<typename T>(T /*type*/) {
    std::copy_n(indices, count, static_cast<T*>(out) + at);
  });
}

template <bool kMax, typename T>
void ArgReduceAs(ThreadPool& pool, AxisSplit split, const T* in, DType index_dtype, void* out) {
  const Reducer& reducer = FindReducer(kMax ? Reduction::kMax : Reduction::kMin, kDTypeOf<T>);
  ForEachStrip(pool, split, [&](int64_t outer, int64_t col, auto width) {
    const T* const first = in + outer * split.n * split.inner + col;
    T best[kScanStrip];
    int64_t where[kScanStrip];
    std::copy_n(first, int64_t{width}, best);
    std::fill_n(where, int64_t{width}, 0);
    const bool long_row = split.inner == 1 && split.n >= kLongRow;
    if (long_row) where[0] = FindExtreme(reducer, first, split.n);
    for (int64_t row = 1; row < split.n && !long_row; ++row) {
      for (int64_t i = 0; i < width; ++i) {
        const T x = first[row * split.inner + i];
        if ((kMax ? x <= best[i] : x >= best[i]) || std::isnan(best[i])) continue;
        best[i] = x;
        where[i] = row;
      }
    }
    const int64_t at = outer * split.inner + col;
    WriteIndices(where, width, index_dtype, at, out);
  });
}

}  // namespace

void Scan(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, ScanOptions options,
          const void* in, void* out) {
  VisitDType<kNumbers & kNative>(dtype, [&]<typename T>(T /*type*/) {
    const auto scan = reduction == Reduction::kProd ? ScanAs<true, T> : ScanAs<false, T>;
    scan(pool, split, options, static_cast<const T*>(in), static_cast<T*>(out));
  });
}

void ArgReduce(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, const void* in,
               DType index_dtype, void* out) {
  VisitDType<kNative>(dtype, [&]<typename T>(T /*type*/) {
    const auto find = reduction == Reduction::kMax ? ArgReduceAs<true, T> : ArgReduceAs<false, T>;
    find(pool, split, static_cast<const T*>(in), index_dtype, out);
  });
}

}  // namespace ug::cpu
