#include "backends/cpu/routines/rows.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/routines/casts.h"
#include "backends/cpu/routines/copy.h"
#include "backends/cpu/routines/elementwise.h"
#include "backends/cpu/routines/row_runs.h"

namespace ug::cpu {
namespace {

// Below this width, a call of the vector loop costs more than the additions.
constexpr int64_t kVectorWidth = 8;

// Where each term is added: to a row of the result, or to a partial sum. See RowRuns.
struct Destinations {
  std::byte* operator()(size_t term) const {
    const int64_t place = places[term];
    return place >= 0 ? result + place * bytes : partials + ~place * bytes;
  }

  size_t bytes;
  const int64_t* places;
  std::byte* result;
  std::byte* partials = nullptr;
};

template <typename T>
void AddNarrowRows(int64_t width, absl::Span<const int64_t> rows, const std::byte* from,
                   const Destinations& to) {
  const T* term = reinterpret_cast<const T*>(from);
  if (width == 1 && to.partials == nullptr) {
    T* const sums = reinterpret_cast<T*>(to.result);
    for (const int64_t row : rows) {
      if (row >= 0) sums[row] += *term;
      ++term;
    }
    return;
  }
  for (size_t i = 0; i < rows.size(); ++i, term += width) {
    if (rows[i] < 0) continue;
    T* const sum = reinterpret_cast<T*>(to(i));
    for (int64_t j = 0; j < width; ++j) sum[j] += term[j];
  }
}

// Adds the terms in their order, each to its destination.
void AddInTurn(ThreadPool& pool, DType dtype, int64_t width, absl::Span<const int64_t> rows,
               const std::byte* from, const Destinations& to) {
  if (width < kVectorWidth && IsFloat(dtype)) {
    return VisitFloat(dtype,
                      [&]<typename T>(T /*type*/) { AddNarrowRows<T>(width, rows, from, to); });
  }
  const Loop add = FindPrimitive("AddV2", dtype).loop;
  // Each row of the result belongs to one thread, which adds its terms in order. Rows are dealt
  // out in turn, because the frequent ones of an embedding tend to be neighbours.
  const int64_t threads = pool.ThreadsFor(rows.size() * CyclesToCopyRow(to.bytes));
  pool.Run(threads, [&](int64_t thread) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] < 0 || (threads > 1 && rows[i] % threads != thread)) continue;
      std::byte* const sum = to(i);
      add(width, sum, sum, from + i * to.bytes, nullptr, 0);
    }
  });
}

// Widens only the rows that get a term.
void AddRowsWidened(ThreadPool& pool, DType dtype, int64_t width, absl::Span<const int64_t> rows,
                    std::byte* to, const std::byte* from) {
  if (rows.empty()) return;
  const Block numbers(2 * rows.size() * sizeof(int64_t));
  int64_t* const places = numbers.data<int64_t>();
  int64_t* const first = places + rows.size();
  int64_t* last =
      std::copy_if(rows.begin(), rows.end(), first, [](int64_t row) { return row >= 0; });
  std::sort(first, last);
  last = std::unique(first, last);
  for (size_t i = 0; i < rows.size(); ++i) {
    places[i] = rows[i] < 0 ? -1 : std::lower_bound(first, last, rows[i]) - first;
  }
  const absl::Span<const int64_t> touched(first, last - first);
  const DType wide = ComputesIn(dtype);
  const int64_t num_sums = touched.size() * width, num_terms = rows.size() * width;
  const Block part(num_sums * SizeOf(dtype)), sums(num_sums * SizeOf(wide)),
      terms(num_terms * SizeOf(wide));
  GatherRows(pool, 1, 0, width * SizeOf(dtype), touched, part.data(), to);
  Convert(dtype, wide, num_sums, part.data(), sums.data());
  Convert(dtype, wide, num_terms, from, terms.data());
  AddRows(pool, wide, width, {places, rows.size()}, sums.data(), terms.data());
  Convert(wide, dtype, num_sums, sums.data(), part.data());
  PutRows(pool, width * SizeOf(dtype), touched, to, part.data());
}

}  // namespace

void PutRows(ThreadPool& pool, size_t row_bytes, absl::Span<const int64_t> rows, std::byte* to,
             const std::byte* from) {
  const auto put = [&](auto bytes, size_t begin, size_t length) {
    for (size_t i = 0; i < rows.size(); ++i) {
      std::memcpy(to + rows[i] * bytes + begin, from + i * bytes + begin, length);
    }
  };
  if (row_bytes == 4) return put(std::integral_constant<size_t, 4>(), 0, 4);
  if (row_bytes == 8) return put(std::integral_constant<size_t, 8>(), 0, 8);
  // Threads share out the columns, which keeps the order of the writes to each element.
  constexpr size_t kBand = 1024;
  pool.For((row_bytes + kBand - 1) / kBand, rows.size() * CyclesToCopyRow(kBand),
           [&](int64_t first, int64_t last) {
             put(row_bytes, first * kBand, std::min(last * kBand, row_bytes) - first * kBand);
           });
}

void GatherRows(ThreadPool& pool, int64_t matrices, int64_t height, size_t row_bytes,
                absl::Span<const int64_t> rows, std::byte* to, const std::byte* from) {
  const auto count = static_cast<int64_t>(rows.size());
  // With a constant for `bytes`, a copy needs no call.
  const auto gather = [&](auto bytes) {
    pool.For(matrices * count, CyclesToCopyRow(bytes), [=](int64_t begin, int64_t end) {
      const std::byte* matrix = from + begin / count * height * bytes;
      for (int64_t at = begin, i = begin % count; at < end; ++at) {
        std::memcpy(to + at * bytes, matrix + rows[i] * bytes, bytes);
        if (++i < count) continue;
        i = 0;
        matrix += height * bytes;
      }
    });
  };
  if (count == 0) return;
  if (row_bytes == 4) return gather(std::integral_constant<size_t, 4>());
  if (row_bytes == 8) return gather(std::integral_constant<size_t, 8>());
  // Points in two and three dimensions.
  if (row_bytes == 12) return gather(std::integral_constant<size_t, 12>());
  if (row_bytes == 16) return gather(std::integral_constant<size_t, 16>());
  if (row_bytes == 24) return gather(std::integral_constant<size_t, 24>());
  gather(row_bytes);
}

void AddRows(ThreadPool& pool, DType dtype, int64_t width, absl::Span<const int64_t> rows,
             std::byte* to, const std::byte* from) {
  if (IsComplex(dtype)) return AddRows(pool, PartOf(dtype), 2 * width, rows, to, from);
  if (!kNative.contains(dtype)) return AddRowsWidened(pool, dtype, width, rows, to, from);
  const size_t bytes = width * SizeOf(dtype);
  const RowRuns runs = IsFloat(dtype) ? RowRuns(rows) : RowRuns();
  if (runs.owners().empty()) {
    return AddInTurn(pool, dtype, width, rows, from, {bytes, rows.data(), to});
  }
  const Block partials(runs.owners().size() * bytes);
  std::memset(partials.data(), 0, partials.bytes());
  AddInTurn(pool, dtype, width, rows, from, {bytes, runs.places(), to, partials.data()});
  AddRows(pool, dtype, width, runs.owners(), to, partials.data());
}

}  // namespace ug::cpu
