// A graph as fusion sees it: what each node does, and what it reads once views are folded away.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_TASKS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_TASKS_H_

#include <vector>

#include "backends/cpu/compiler/passes/fusion/indexing.h"
#include "backends/cpu/fusion/fused_loop.h"
#include "core/graph/graph.h"

namespace ug::fusion {

using Over = cpu::FusedLoopBuilder::Over;

struct Read {
  int value;
  Indexing indexing;  // An element for each of the task's. Not set for a kOpaque task.

  friend bool operator==(const Read&, const Read&) = default;
};

struct Task {
  enum class Kind {
    kNone,    // A parameter, a constant, dead code, or a view that all readers have folded.
    kOpaque,  // Stays the node that it is.
    kMap,
    kReduce,
  };

  bool fusable() const { return kind >= Kind::kMap; }

  Kind kind = Kind::kNone;
  absl::InlinedVector<Read, 2> reads;
  int64_t size = 0;  // Of a map's output or a reduction's input; never 0.
  cpu::Primitive primitive;
  Reduction reduction = Reduction::kSum;
  Over over = Over::kAll;
  int64_t cols = 0;  // The length of the rows whose leading or trailing axes are reduced.
};

struct Reader {
  int node;
  int read;
};

struct Tasks {
  explicit Tasks(const Graph& source);

  const Graph& graph;
  std::vector<Task> of_node;
  std::vector<absl::InlinedVector<Reader, 2>> readers;  // Of each value.
  std::vector<bool> is_result;                          // For each value.
};

}  // namespace ug::fusion

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_FUSION_TASKS_H_
