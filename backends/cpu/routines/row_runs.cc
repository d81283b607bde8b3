#include "backends/cpu/routines/row_runs.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/tensor/hash_map.h"

namespace ug::cpu {
namespace {

constexpr int kRun = 32;

// Tells which rows may have more terms than one run takes, from a byte for every few terms. Rows
// that share a byte can only seem busier than they are.
class BusyRows {
 public:
  explicit BusyRows(absl::Span<const int64_t> rows)
      : bits_(std::bit_width(rows.size() / 4)), counts_(size_t{1} << bits_) {
    std::memset(counts_.data(), 0, counts_.bytes());
    for (const int64_t row : rows) {
      if (row < 0) continue;
      uint8_t& count = CountOf(row);
      if (count <= kRun && ++count > kRun) any_ = true;
    }
  }

  bool any() const { return any_; }
  bool Has(int64_t row) const { return row >= 0 && CountOf(row) > kRun; }

 private:
  // Neighbouring rows stay neighbours, and rows that are a power of two apart are spread out.
  uint8_t& CountOf(uint64_t row) const {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    return counts_.data<uint8_t>()[(row + ((row >> bits_) * kOdd >> 20)) & (counts_.bytes() - 1)];
  }

  const int bits_;
  const Block counts_;
  bool any_ = false;
};

struct Run {
  int64_t terms = 0;
  int64_t partial = -1;  // The first run of a row has none.
};

}  // namespace

RowRuns::RowRuns(absl::Span<const int64_t> rows) {
  if (rows.size() <= kRun) return;
  const BusyRows busy(rows);
  if (!busy.any()) return;
  places_ = Block(rows.size() * sizeof(int64_t));
  // The current run of each busy row. Where all are busy, they are the low ones and need no search.
  const auto low = std::min<int64_t>(rows.size() / 8, std::ranges::max(rows) + 1);
  std::vector<Run, PoolAllocator<Run>> low_runs(low);
  HashMap<int64_t, Run> high_runs;
  std::ranges::transform(rows, places_.data<int64_t>(), [&](int64_t row) {
    if (row < 0 || (row >= low && !busy.Has(row))) return row;
    Run& run = row < low ? low_runs[row] : high_runs[row];
    if (run.terms == kRun) {
      run = {0, std::ssize(owners_)};
      owners_.push_back(row);
    }
    ++run.terms;
    return run.partial < 0 ? row : ~run.partial;
  });
}

}  // namespace ug::cpu
