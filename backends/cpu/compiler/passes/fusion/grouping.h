// Decides which tasks share a loop, and in what order the loops and the other nodes run.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_GROUPING_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_GROUPING_H_

#include <algorithm>
#include <vector>

#include "backends/cpu/compiler/passes/fusion/tasks.h"

namespace ug::fusion {

// What a loop runs over: `size` elements in row-major order, cut into just the axes that its
// strided inputs and its reductions need.
class Domain {
 public:
  explicit Domain(int64_t size = 0) : size_(size) {}

  int64_t size() const { return size_; }
  // The length of a row; 0 if no task works on rows or columns.
  int64_t cols() const { return cols_; }
  Dims dims() const;
  // How many of dims() number the rows, or FusedLoopBuilder::kAnySplit.
  int leading_axes() const;

  // Each adds a demand. It returns false, and leaves the domain unusable, if that cannot be met.
  bool RequireRows(int64_t cols);
  bool RequireAxesOf(const Indexing& indexing);
  bool Require(const Domain& other);

 private:
  bool RequireCut(int64_t cut);

  int64_t size_;
  int64_t cols_ = 0;
  Dims cuts_;  // The elements below each axis but the last, ascending. Each divides the next.
};

// The tasks of one loop, or a single opaque one.
struct Group {
  bool Has(int node) const { return std::ranges::binary_search(nodes, node); }

  absl::InlinedVector<int, 2> nodes;  // Ascending.
  Domain domain;
};

inline constexpr int kNoGroup = -1;

struct Schedule {
  std::vector<Group> groups;  // In an order in which they can run.
  std::vector<int> group_of;  // For each node, the group that gives its outputs to others.
};

// A map in a group has either an element for each of the domain's or one for each row, so work
// is never repeated along a broadcast. Opaque tasks keep their order.
Schedule GroupTasks(const Tasks& tasks);

// For each value, the last group that reads it from memory, or kNoGroup.
std::vector<int> LastReaders(const Tasks& tasks, const Schedule& schedule);

}  // namespace ug::fusion

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_GROUPING_H_
