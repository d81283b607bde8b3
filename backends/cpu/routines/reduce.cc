#include "backends/cpu/routines/reduce.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "backends/cpu/routines/copy.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {
namespace {

// A long axis is cut into chunks of about this many elements, which threads can share.
constexpr int64_t kChunk = 16384;
constexpr int64_t kMinChunkRows = 64;
// Columns are shared out in strips of this width.
constexpr int64_t kStrip = 512;
// This many narrow rows are taken as one wide row, which fills the vectors.
constexpr int64_t kNarrowRow = 32, kRowsAsOne = 16;
constexpr int64_t kBytesPerCycle = 16;

void FillIdentity(ThreadPool& pool, Reduction reduction, DType dtype, int64_t count, void* out) {
  int64_t identity = 0;
  WriteIdentity(reduction, dtype, &identity);
  Fill(pool, SizeOf(dtype), count, out, &identity);
}

// Reduces `width` of the columns of a dense [rows, inner] matrix.
void ReduceColumns(const Reducer& reducer, int64_t bytes, int64_t rows, int64_t inner,
                   int64_t width, const std::byte* in, std::byte* out) {
  if (inner == 1) return reducer.rows(1, rows, in, out);
  if (inner >= kNarrowRow || rows < 4 * kRowsAsOne)
    return reducer.columns(rows, width, in, inner, out);
  alignas(kAlignment) std::byte partial[2 * kRowsAsOne * kNarrowRow * sizeof(double)];
  const int64_t wide = kRowsAsOne * inner, whole = rows / kRowsAsOne, rest = rows % kRowsAsOne;
  reducer.columns(whole, wide, in, wide, partial);
  std::memcpy(partial + wide * bytes, in + whole * wide * bytes, rest * inner * bytes);
  reducer.columns(kRowsAsOne + rest, inner, partial, inner, out);
}

// Reduces each run of `chunk` along the axis, so that `out` is [outer, chunks, inner].
void ReduceChunks(ThreadPool& pool, const Reducer& reducer, int64_t bytes, AxisSplit split,
                  int64_t chunk, const std::byte* in, std::byte* out) {
  const int64_t chunks = (split.n + chunk - 1) / chunk;
  const int64_t strips = (split.inner + kStrip - 1) / kStrip;
  const int64_t cycles = chunk * std::min(split.inner, kStrip) * bytes / kBytesPerCycle + 4;
  pool.For(split.outer * chunks * strips, cycles, [&](int64_t begin, int64_t end) {
    if (split.inner == 1 && chunks == 1) {
      return reducer.rows(end - begin, split.n, in + begin * split.n * bytes, out + begin * bytes);
    }
    int64_t col = begin % strips * kStrip, part = begin / strips;
    int64_t row = part % chunks * chunk, outer = part / chunks;
    for (int64_t task = begin; task < end; ++task) {
      ReduceColumns(reducer, bytes, std::min(chunk, split.n - row), split.inner,
                    std::min(kStrip, split.inner - col),
                    in + ((outer * split.n + row) * split.inner + col) * bytes,
                    out + (part * split.inner + col) * bytes);
      col += kStrip;
      if (col < split.inner) continue;
      col = 0;
      ++part;
      row = row + chunk < split.n ? row + chunk : 0;
      if (row == 0) ++outer;
    }
  });
}

}  // namespace

void WriteIdentity(Reduction reduction, DType dtype, void* out) {
  VisitDType<kNative>(dtype, [&]<typename T>(T value) {
    using Limits = std::numeric_limits<T>;
    if (reduction == Reduction::kProd) value = 1;
    if (reduction == Reduction::kMax) value = Limits::lowest();
    if (reduction == Reduction::kMin) value = Limits::max();
    if constexpr (Limits::has_infinity) {
      if (reduction == Reduction::kMax || reduction == Reduction::kMin) value *= Limits::infinity();
    }
    std::memcpy(out, &value, sizeof value);
  });
}

void ReduceAxis(ThreadPool& pool, Reduction reduction, DType dtype, AxisSplit split, const void* in,
                void* out) {
  const int64_t results = split.outer * split.inner, bytes = SizeOf(dtype);
  if (results == 0) return;
  if (split.n == 0) return FillIdentity(pool, reduction, dtype, results, out);
  if (split.n == 1) return StridedCopy(pool, bytes, {results}, out, {1}, in, {1});
  const Reducer& reducer = FindReducer(reduction, dtype);
  if (results == 1 && split.n <= kChunk) return reducer.rows(1, split.n, in, out);
  const auto* const from = static_cast<const std::byte*>(in);
  const int64_t chunk = std::max(kChunk / split.inner, kMinChunkRows);
  if (split.n <= chunk) {
    return ReduceChunks(pool, reducer, bytes, split, split.n, from, static_cast<std::byte*>(out));
  }
  const int64_t chunks = (split.n + chunk - 1) / chunk;
  const Block partial(results * chunks * bytes);
  ReduceChunks(pool, reducer, bytes, split, chunk, from, partial.data());
  ReduceAxis(pool, reduction, dtype, {split.outer, chunks, split.inner}, partial.data(), out);
}

void Reduce(ThreadPool& pool, Reduction reduction, DType dtype, absl::Span<const int64_t> dims,
            uint64_t axes, const void* in, void* out) {
  const auto reduced = [axes](size_t axis) { return (axes >> axis & 1) != 0; };
  // Unsigned, since the other dimensions of an empty array may overflow.
  uint64_t kept = 1, size = 1;
  for (size_t i = 0; i < dims.size(); ++i) {
    size *= dims[i];
    if (!reduced(i)) kept *= dims[i];
  }
  if (size == 0) return FillIdentity(pool, reduction, dtype, kept, out);
  // One pass for each run of reduced axes, from the outermost, where rows are widest.
  Block partial;
  AxisSplit split = {1, 1, static_cast<int64_t>(size)};
  for (size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] == 1) continue;
    if (!reduced(i) && split.n > 1) {
      if (split.outer * split.inner == kept) break;
      Block next(split.outer * split.inner * SizeOf(dtype));
      ReduceAxis(pool, reduction, dtype, split, in, next.data());
      partial = std::move(next);
      in = partial.data();
      split.n = 1;
    }
    (reduced(i) ? split.n : split.outer) *= dims[i];
    split.inner /= dims[i];
  }
  ReduceAxis(pool, reduction, dtype, split, in, out);
}

}  // namespace ug::cpu
