#include "backends/cpu/rows.h"

#include <algorithm>
#include <cstring>

#include "backends/cpu/elementwise.h"

namespace ug::cpu {
namespace {

constexpr int64_t kBytesPerCycle = 8;
constexpr int64_t kCyclesPerRow = 2;
// Below this width, a call of the vector loop costs more than the additions.
constexpr int64_t kVectorWidth = 8;

int64_t CyclesFor(size_t row_bytes) { return kCyclesPerRow + row_bytes / kBytesPerCycle; }

template <typename T>
void AddNarrowRows(int64_t width, absl::Span<const int64_t> rows, std::byte* to,
                   const std::byte* from) {
  const T* term = reinterpret_cast<const T*>(from);
  for (const int64_t row : rows) {
    for (int64_t j = 0; j < width && row >= 0; ++j) {
      reinterpret_cast<T*>(to)[row * width + j] += term[j];
    }
    term += width;
  }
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
  pool.For((row_bytes + kBand - 1) / kBand, rows.size() * CyclesFor(kBand),
           [&](int64_t first, int64_t last) {
             put(row_bytes, first * kBand, std::min(last * kBand, row_bytes) - first * kBand);
           });
}

void GatherRows(ThreadPool& pool, int64_t matrices, int64_t height, size_t row_bytes,
                absl::Span<const int64_t> rows, std::byte* to, const std::byte* from) {
  const auto count = static_cast<int64_t>(rows.size());
  // With a constant for `bytes`, a copy is one load and one store.
  const auto gather = [&](auto bytes) {
    pool.For(matrices * count, CyclesFor(bytes), [=](int64_t begin, int64_t end) {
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
  gather(row_bytes);
}

void AddRows(ThreadPool& pool, DType dtype, int64_t width, absl::Span<const int64_t> rows,
             std::byte* to, const std::byte* from) {
  if (width < kVectorWidth && IsFloat(dtype)) {
    return (dtype == DType::kFloat32 ? AddNarrowRows<float> : AddNarrowRows<double>)(width, rows,
                                                                                     to, from);
  }
  const Loop add = FindPrimitive("AddV2", dtype).loop;
  const size_t bytes = width * SizeOf(dtype);
  // Each row of the result belongs to one thread, which adds its terms in order. Rows are dealt
  // out in turn, because the frequent ones of an embedding tend to be neighbours.
  const int64_t threads = pool.ThreadsFor(rows.size() * CyclesFor(bytes));
  pool.Run(threads, [&](int64_t thread) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] < 0 || (threads > 1 && rows[i] % threads != thread)) continue;
      std::byte* row = to + rows[i] * bytes;
      add(width, row, row, from + i * bytes, nullptr, 0);
    }
  });
}

}  // namespace ug::cpu
