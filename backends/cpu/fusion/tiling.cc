#include "backends/cpu/fusion/tiling.h"

#include <algorithm>
#include <bit>

namespace ug::cpu::tiles {
namespace {

// The arrays that a tile has in use should fit this much of the first cache.
constexpr int64_t kCacheBytes = 24 * 1024;
// An array's tile is a multiple of the largest block that a chain works on. Below the least size,
// starting an instruction costs more than the second cache does.
constexpr int64_t kMinTileBytes = 2048, kMaxTileBytes = 4096;
// Steps on the values of rows wait for each other, unless a tile has several rows.
constexpr int64_t kRowTileBytes = 8192;
// A tile of one row reads a slice where it is. From this length on, that saves more than it costs.
constexpr int64_t kLoneRowBytes = 768;
// Bands have a multiple of this many rows where they can, so that their elements fill whole
// vectors.
constexpr int64_t kRowMultiple = 16;
// A column total takes at most kMaxGroup bands in turn; the groups are then summed pairwise.
constexpr int64_t kMinGroup = 4, kMaxGroup = 32, kWantedGroups = 8;
// Most loops have one tile, and then divide nothing. `b` may be 0 if `a` is.
int64_t CeilDiv(int64_t a, int64_t b) { return a <= b ? a > 0 : (a + b - 1) / b; }

}  // namespace

Tiling ChooseTiling(const Work& work) {
  Tiling t = {work.rows, work.cols};
  const int64_t bytes = work.whole_rows                             ? kRowTileBytes
                        : work.arrays * kMaxTileBytes > kCacheBytes ? kMinTileBytes
                                                                    : kMaxTileBytes;
  const int64_t elements = bytes >> std::countr_zero<uint64_t>(work.element_bytes);
  t.width = work.whole_rows ? t.cols : std::min(t.cols, elements);
  t.height = t.rows;
  if (t.rows * std::max<int64_t>(t.cols, 1) > elements) {
    t.height = elements / std::max<int64_t>(t.cols, 1);
    if (t.height > kRowMultiple) t.height -= t.height % kRowMultiple;
  }
  if (work.separate_rows && t.cols * work.element_bytes >= kLoneRowBytes) t.height = 1;
  t.height = std::max<int64_t>(t.height, 1);
  t.bands = CeilDiv(t.rows, t.height);
  t.segments = std::max<int64_t>(CeilDiv(t.cols, t.width), 1);
  if (work.column_totals) t.group_size = std::clamp(t.bands / kWantedGroups, kMinGroup, kMaxGroup);
  // The rows that every band reads stay in the cache, a segment at a time, for the bands of a
  // group.
  if (!work.column_totals && t.segments > 1 &&
      2 * work.repeated_rows * t.cols * work.element_bytes > kCacheBytes) {
    t.group_size = std::clamp<int64_t>(t.bands / kWantedGroups, 1, kMaxGroup);
  }
  t.groups = CeilDiv(t.bands, t.group_size);
  return t;
}

}  // namespace ug::cpu::tiles
