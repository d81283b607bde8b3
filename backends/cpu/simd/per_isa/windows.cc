// The inner loops of pooling, and those of convolution that are not matrix products.

#include "backends/cpu/simd/per_isa/dense_vector.h"
#include "backends/cpu/simd/window_routines.h"

namespace ug::cpu::UG_ISA {
namespace dense {
namespace {

template <typename T>
void WeightedSums(const T* x, Offsets outer, Offsets inner, const T* weights, int64_t channels,
                  bool accumulate, T* sums) {
  constexpr int kRows = 5;  // Covers the taps of a 3 x 3 or 5 x 5 filter with little waste.
  for (int64_t i = 0; i < outer.size; i += kRows) {
    const T* rows[kRows];
    UG_UNROLLED for (int r = 0; r < kRows; ++r) rows[r] =
        x + outer.data[Min(i + r, outer.size - 1)];
    ForEachVector<T>(channels, [&](int64_t c, auto lanes) {
      Vector<T> sum[kRows] = {};
      for (int64_t j = 0; j < inner.size; ++j) {
        const Vector<T> weight = lanes.Load(weights + j * channels + c);
        UG_UNROLLED for (int r = 0; r < kRows; ++r) {
          sum[r] = MultiplyAdd<T>(lanes.Load(rows[r] + inner.data[j] + c), weight, sum[r]);
        }
      }
      UG_UNROLLED for (int r = 0; r < kRows; ++r) {
        if (i + r >= outer.size) break;
        T* to = sums + (i + r) * channels + c;
        lanes.Store(to, accumulate ? sum[r] + lanes.Load(to) : sum[r]);
      }
    });
  }
}

template <typename T, typename Lanes>
UG_LANEWISE void AddTo(T* to, Vector<T> x, Lanes lanes) {
  lanes.Store(to, lanes.Load(to) + x);
}

// Whole vectors go to `x`, since a load cannot take its data from a recent partial store.
template <typename T>
void Scatter(T* x, Offsets outer, Offsets inner, const T* values, const T* weights,
             int64_t channels) {
  for (int64_t i = 0; i < outer.size; ++i) {
    ForEachVector<T>(channels, [=](int64_t c, auto lanes) {
      T* const to = x + outer.data[i] + c;
      if (weights != nullptr) {
        const Vector<T> value = lanes.Load(values + i * channels + c);
        for (int64_t j = 0; j < inner.size; ++j) {
          AddTo(to + inner.data[j], value * lanes.Load(weights + j * channels + c), AllLanes<T>());
        }
      } else {
        const T* from = values + i * inner.size * channels + c;
        for (int64_t j = 0; j < inner.size; ++j, from += channels) {
          AddTo(to + inner.data[j], lanes.Load(from), AllLanes<T>());
        }
      }
    });
  }
}

template <typename T>
void Add(T* to, const T* from, int64_t count) {
  ForEachVector<T>(count,
                   [=](int64_t i, auto lanes) { AddTo(to + i, lanes.Load(from + i), lanes); });
}

// The elements of an image that one pooling window covers in one channel. The usual window is
// compiled apart, with kSide = 2.
template <int kSide>
struct Window {
  int64_t corner, rows, columns, row_step, column_step;

  // Calls visit(row of the window, offset in the image) in row-major order.
  template <typename Visit>
  UG_LANEWISE void ForEach(Visit visit) const {
    if constexpr (kSide == 0) {
      for (int64_t y = 0, start = corner; y < rows; ++y, start += row_step) {
        for (int64_t x = 0, at = start; x < columns; ++x, at += column_step) visit(y, at);
      }
    } else {
      UG_UNROLLED for (int i = 0; i < kSide * kSide; ++i) {
        visit(i / kSide, corner + i / kSide * row_step + i % kSide * column_step);
      }
    }
  }
};

// Calls body(window, offset in the output row, lanes) for each vector of the row.
template <typename T, typename Body>
UG_LANEWISE void ForEachWindow(const PoolRow<T>& row, Body body) {
  const WindowAxis axis = row.geometry->columns;
  const int64_t channels = row.geometry->in_channels, row_step = axis.input * channels;
  const int64_t top = row.top, rows = row.bottom - top;
  for (int64_t x = 0; x < axis.output; ++x) {
    const int64_t start = x * axis.stride - axis.pad, left = Max(start, 0);
    const int64_t columns = Max(Min(start + axis.window, axis.input) - left, 0);
    const int64_t corner = top * row_step + left * channels;
    if (rows == 2 && columns == 2) {
      ForEachVector<T>(channels, [&](int64_t c, auto lanes) {
        body(Window<2>{corner + c, 2, 2, row_step, channels}, x * channels + c, lanes);
      });
    } else {
      ForEachVector<T>(channels, [&](int64_t c, auto lanes) {
        body(Window<0>{corner + c, rows, columns, row_step, channels}, x * channels + c, lanes);
      });
    }
  }
}

template <typename T, int kSide, typename Lanes>
UG_LANEWISE Vector<T> MaxOf(const PoolRow<T>& row, const Window<kSide>& window, Lanes lanes) {
  Vector<T> most = Broadcast<T>(-__builtin_inff());
  window.ForEach([&](int64_t /*y*/, int64_t at) {
    __builtin_prefetch(row.input + at + row.ahead);
    const Vector<T> x = lanes.Load(row.input + at);
    most = x != x ? x : Larger<T>(x, most);  // NOLINT(misc-redundant-expression): true for NaN.
  });
  return most;
}

// `won` in the lanes where x is the window's maximum `most`, or NaN, and elsewhere `lost`.
template <typename V>
UG_LANEWISE V IfWinner(V x, V most, V won, V lost) {
  const V ordered = x == most ? won : lost;
  return x != x ? won : ordered;  // NOLINT(misc-redundant-expression): true for NaN.
}

// Hands a gradient to the element `at`, which is in row `y` of its window.
template <typename T, typename Lanes>
UG_LANEWISE void Deposit(const PoolRow<T>& row, int64_t y, int64_t at, Vector<T> gradient,
                         Lanes lanes) {
  if (y < row.own_top - row.top || y >= row.own_bottom - row.top) return;
  __builtin_prefetch(row.result + at + row.ahead, 1);
  lanes.Store(row.result + at, row.overwrite ? gradient : gradient + lanes.Load(row.result + at));
}

template <typename T>
[[gnu::flatten]] void MaxRow(const PoolRow<T>& row) {
  ForEachWindow(row, [row](auto window, int64_t out, auto lanes) {
    lanes.Store(row.result + out, MaxOf(row, window, lanes));
  });
}

template <typename T>
[[gnu::flatten]] void MaxGradientRow(const PoolRow<T>& row) {
  ForEachWindow(row, [row](auto window, int64_t out, auto lanes) {
    const Vector<T> most = MaxOf(row, window, lanes), zero = {};
    Vector<T> unspent = lanes.Load(row.values + out);
    if (row.relu) unspent = most > 0 ? unspent : zero;
    window.ForEach([&](int64_t y, int64_t at) {
      const Vector<T> x = lanes.Load(row.input + at);
      Deposit(row, y, at, IfWinner(x, most, unspent, zero), lanes);
      unspent = IfWinner(x, most, zero, unspent);
    });
  });
}

template <typename T>
[[gnu::flatten]] void MaxPickRow(const PoolRow<T>& row) {
  ForEachWindow(row, [row](auto window, int64_t out, auto lanes) {
    const Vector<T> most = MaxOf(row, window, lanes);
    // Backwards, so that the first winner is the last to be picked.
    window.corner +=
        (window.rows - 1) * window.row_step + (window.columns - 1) * window.column_step;
    window.row_step = -window.row_step;
    window.column_step = -window.column_step;
    Vector<T> picked = {};
    window.ForEach([&](int64_t /*y*/, int64_t at) {
      picked = IfWinner(lanes.Load(row.input + at), most, lanes.Load(row.values + at), picked);
    });
    lanes.Store(row.result + out, picked);
  });
}

template <typename T>
UG_LANEWISE Vector<T> Divide(Vector<T> x, int64_t count) {
  return x / Broadcast<T>(Max(count, 1));
}

template <typename T, typename Lanes>
[[gnu::noinline]] Vector<T> SumOfHalves(const T* image, Window<0> window, Lanes lanes);

// Sums row by row. A window with a long side is halved first, so that the sum is pairwise.
template <typename T, typename Lanes>
UG_LANEWISE Vector<T> SumOf(const T* image, const Window<0>& window, Lanes lanes) {
  constexpr int64_t kLongSide = 32;
  if (Max(window.rows, window.columns) > kLongSide) return SumOfHalves(image, window, lanes);
  Vector<T> total = {};
  Window<0> line = {window.corner, 1, window.columns, window.row_step, window.column_step};
  for (int64_t y = 0; y < window.rows; ++y, line.corner += window.row_step) {
    Vector<T> sum = {};
    line.ForEach([&](int64_t /*y*/, int64_t at) { sum += lanes.Load(image + at); });
    total += sum;
  }
  return total;
}

template <typename T, typename Lanes>
Vector<T> SumOfHalves(const T* image, Window<0> window, Lanes lanes) {
  Window<0> rest = window;
  if (window.rows > window.columns) {
    window.rows /= 2;
    rest.rows -= window.rows;
    rest.corner += window.rows * window.row_step;
  } else {
    window.columns /= 2;
    rest.columns -= window.columns;
    rest.corner += window.columns * window.column_step;
  }
  return SumOf(image, window, lanes) + SumOf(image, rest, lanes);
}

template <typename T>
[[gnu::flatten]] void AverageRow(const PoolRow<T>& row) {
  ForEachWindow(row, [row](auto window, int64_t out, auto lanes) {
    const Vector<T> total = SumOf(
        row.input,
        {window.corner, window.rows, window.columns, window.row_step, window.column_step}, lanes);
    lanes.Store(row.result + out, Divide<T>(total, window.rows * window.columns));
  });
}

template <typename T>
[[gnu::flatten]] void AverageGradientRow(const PoolRow<T>& row) {
  ForEachWindow(row, [row](auto window, int64_t out, auto lanes) {
    const Vector<T> share = Divide<T>(lanes.Load(row.values + out), window.rows * window.columns);
    window.ForEach([&](int64_t y, int64_t at) { Deposit(row, y, at, share, lanes); });
  });
}

template <typename T>
constexpr WindowRoutines<T> kRoutines = {WeightedSums<T>, Scatter<T>,           Add<T>,
                                         MaxRow<T>,       MaxGradientRow<T>,    MaxPickRow<T>,
                                         AverageRow<T>,   AverageGradientRow<T>};

}  // namespace
}  // namespace dense

constinit const WindowTable kWindowTable = {dense::kRoutines<float>, dense::kRoutines<double>};

}  // namespace ug::cpu::UG_ISA
