// The way from a graph to its plan for one signature, which may take several calls.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_COMPILATION_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_COMPILATION_H_

#include <atomic>

#include "backends/cpu/compiler/plan.h"
#include "core/passes/rewrite.h"

namespace ug {

// Any number of threads may use it at once.
class Compilation final : public Object {
 public:
  // For inputs like these. With a `loop`, `graph` is its body, and the plan runs the whole loop.
  Compilation(const Op* loop, const Graph& graph, Inputs inputs);

  bool Serves(Inputs inputs) const;

  // Does what is left to do, given the same loop and graph. It fails only if `host` stops it, and
  // then keeps the passes that it has finished.
  Status Finish(EagerContext& host, const Op* loop, const Graph& graph) const {
    return finished_.load(std::memory_order_acquire) ? OkStatus() : Resume(host, loop, graph);
  }

  // Once it is finished: the plan, or why the graph has none.
  const StatusOr<Ref<const Plan>>& plan() const { return plan_; }

 private:
  struct Progress {
    int passes = 0;
    GraphRef graph;  // What the last of them gave.
    // How many polls the next pass skips, so that it ends at last if every call is short of time.
    int64_t grace = 0;
  };

  Status Resume(EagerContext& host, const Op* loop, const Graph& graph) const;
  StatusOr<GraphRef> FirstPass(Context& host, const Op* loop, const Graph& graph) const;
  void Keep(Progress progress) const;
  void Conclude(StatusOr<Ref<const Plan>> plan) const;

  // An outline for each input, or the very tensor that the plan has as a constant.
  Outputs signature_;

  mutable Mutex mutex_;
  mutable Progress progress_;
  mutable StatusOr<Ref<const Plan>> plan_;
  mutable std::atomic<bool> finished_ = false;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_COMPILATION_H_
