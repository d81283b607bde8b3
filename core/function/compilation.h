// The way from a graph to an executable, and the one cache of those.

#ifndef UNIGRAD_CORE_FUNCTION_COMPILATION_H_
#define UNIGRAD_CORE_FUNCTION_COMPILATION_H_

#include <atomic>

#include "core/function/runtime.h"
#include "core/platform/fork.h"

namespace ug {

// Of one graph, for one runtime and signature. It may take several calls, if deadlines end them.
// Any number of threads may use it at once.
class Compilation final : public Object {
 public:
  // For inputs like these.
  Compilation(const Runtime& runtime, const Graph& graph, Inputs inputs);

  bool Serves(const Runtime& runtime, Inputs inputs) const;

  // Does what is left to do, given the same graph. If `evaluator` stops it, it keeps the passes
  // that it has finished.
  Status Finish(Evaluator& evaluator, const Graph& graph) const {
    return finished_.load(std::memory_order_acquire) ? OkStatus() : Resume(evaluator, graph);
  }

  // Once it is finished: the executable, or why the graph is to be replayed op by op, as when a
  // branch that may never be taken has a shape error.
  const StatusOr<Ref<const Executable>>& executable() const { return executable_; }

 private:
  struct Progress {
    int passes = 0;
    GraphRef graph;  // What the last of them gave.
    // How many polls the next pass skips, so that it ends at last if every call is short of time.
    int64_t grace = 0;
  };

  Status Resume(Evaluator& evaluator, const Graph& graph) const;
  StatusOr<GraphRef> FirstPass(Evaluator& evaluator, const Graph& graph) const;
  void Keep(Progress progress) const;
  Status Conclude(StatusOr<Ref<const Executable>> executable) const;

  const Runtime& runtime_;
  // An outline for each input, or the very tensor that the executable has as a constant.
  Outputs signature_;

  mutable Mutex mutex_;
  mutable Progress progress_;
  mutable StatusOr<Ref<const Executable>> executable_;
  mutable std::atomic<bool> finished_ = false;
};

// The finished compilation for inputs like these, which the graph keeps among its latest.
StatusOr<Ref<const Compilation>> Compile(const Runtime& runtime, Evaluator& evaluator,
                                         const Graph& graph, Inputs inputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_COMPILATION_H_
