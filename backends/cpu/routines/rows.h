// Reading, replacing and adding to rows of a matrix by number: gathers, scatters and embeddings.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_ROWS_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_ROWS_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/platform/thread_pool.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

// to[rows[i]] = from[i] in the order of i, so that the last of a repeated row wins.
void PutRows(ThreadPool& pool, size_t row_bytes, absl::Span<const int64_t> rows, std::byte* to,
             const std::byte* from);

// to[m][i] = from[m][rows[i]], for a stack of `matrices` that have `height` rows each.
void GatherRows(ThreadPool& pool, int64_t matrices, int64_t height, size_t row_bytes,
                absl::Span<const int64_t> rows, std::byte* to, const std::byte* from);

// to[rows[i]] += from[i], on rows of `width` numbers. Skips negative rows. The terms of a row are
// summed in a tree whose shape depends on their number alone, so any pool gives the same bits.
void AddRows(ThreadPool& pool, DType dtype, int64_t width, absl::Span<const int64_t> rows,
             std::byte* to, const std::byte* from);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_ROWS_H_
