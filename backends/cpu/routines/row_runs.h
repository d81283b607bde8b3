// Cuts the terms that a scatter adds to one row into short runs, which bounds the rounding error.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_RUNS_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_RUNS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/tensor/allocator.h"

namespace ug::cpu {

// The first run of a row is added to the row itself, and each later one to a partial sum of its
// own. The partial sums are then the terms of a much smaller scatter. Time and memory go with the
// number of terms, however many rows the result has.
class RowRuns {
 public:
  RowRuns() = default;  // No partial sums.
  // `rows` has the row of each term, or a negative number for a term that is skipped.
  explicit RowRuns(absl::Span<const int64_t> rows);

  // The row of each partial sum.
  absl::Span<const int64_t> owners() const { return owners_; }
  // If there are any partial sums: for each term its row, or ~k if it goes to partial sum k.
  const int64_t* places() const { return places_.data<int64_t>(); }

 private:
  std::vector<int64_t, PoolAllocator<int64_t>> owners_;
  Block places_;
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_RUNS_H_
