// Cuts the [rows, cols] matrix that a fused loop runs over into tiles that fit the first cache.

#ifndef UNIGRAD_BACKENDS_CPU_FUSION_TILING_H_
#define UNIGRAD_BACKENDS_CPU_FUSION_TILING_H_

#include <cstdint>

namespace ug::cpu::tiles {

// What the choice depends on. The number of threads is no part of it, so it changes no result.
struct Work {
  int64_t rows = 1, cols = 1;
  int64_t element_bytes = 1;  // Of the widest dtype.
  int64_t arrays = 0;         // About how many a tile has in use.
  bool whole_rows = false;    // Steps use a value of each row, so no row may be cut.
  bool column_totals = false;
  int64_t repeated_rows = 0;   // Inputs that are the same for every row, and not along it.
  bool separate_rows = false;  // Some input has gaps between rows that are dense themselves.
};

struct Tiling {
  int64_t rows = 1, cols = 1;
  int64_t height = 1, width = 1;  // Of a whole tile.
  int64_t bands = 1, segments = 1;
  // The bands of a group add to the same column totals, so one thread runs them in order.
  int64_t group_size = 1, groups = 1;
};

Tiling ChooseTiling(const Work& work);

}  // namespace ug::cpu::tiles

#endif  // UNIGRAD_BACKENDS_CPU_FUSION_TILING_H_
