// A model that can be called in any context: op by op, or through a graph traced once for each
// signature. Safe to share between threads.

#ifndef UNIGRAD_CORE_GRAPH_FUNCTION_H_
#define UNIGRAD_CORE_GRAPH_FUNCTION_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/trace.h"
#include "core/process/fork.h"
#include "core/process/stack.h"

namespace ug {

class Runtime;

class Function final : public ChainedObject {
 public:
  // Appends exactly the function's number of outputs, which may be null.
  using Model = std::function<Status(Context&, Inputs, Outputs&)>;

  // The most signatures whose traces are kept; the one unused for longest makes room.
  static constexpr int kMaxTraces = 64;

  // A `runtime` runs its graphs in place of the built-in executor.
  Function(std::string name, int num_outputs, Model model, bool traces,
           const Runtime* runtime = nullptr);
  // A function that was traced by hand, and takes whatever its parameters cover.
  Function(Closure closure, const Runtime* runtime);
  ~Function() override;

  const std::string& name() const { return name_; }
  int num_outputs() const { return num_outputs_; }
  // Whether calls go through a graph.
  bool traces() const { return traces_; }
  const Runtime* runtime() const { return runtime_; }
  // The graph of a function that was traced by hand; otherwise null.
  const Closure* fixed() const;

  Status Call(Context& context, Inputs inputs, Outputs& outputs) const;

  // The graph for a signature, which may be partly unknown, whether or not calls go through one.
  StatusOr<Closure> Trace(Context& outer, absl::Span<const TensorSpec> signature) const;
  // The graph that a call on these inputs hands to the runtime; null if it does not go there.
  StatusOr<Ref<const Graph>> DelegatedGraph(Context& context, Inputs inputs) const;

  // A graph holds the backward function of each custom gradient in it, and that function holds its
  // traces, so one that calls its own forward function would hold itself. It therefore keeps such
  // traces only while there is one of these, which the function with the custom gradient has.
  class UseAsGradient {
   public:
    explicit UseAsGradient(Ref<const Function> backward);
    UseAsGradient(UseAsGradient&&) noexcept = default;
    ~UseAsGradient();

    const Ref<const Function>& function() const { return backward_; }

   private:
    Ref<const Function> backward_;
  };

 private:
  struct Traced;

  StatusOr<Ref<const Traced>> TraceFor(Context& outer, Inputs inputs) const;
  Status RunModel(Context& context, Inputs inputs, Outputs& outputs) const;
  Status CallOpByOp(Context& context, Inputs inputs, Outputs& outputs) const;

  const std::string name_;
  const int num_outputs_;
  const Model model_;
  const bool traces_;
  const Runtime* const runtime_;
  const Ref<const Traced> fixed_;

  mutable Mutex mutex_;
  mutable std::vector<Ref<const Traced>> cache_;  // The most recently used first.
  mutable std::optional<int> uses_as_gradient_;   // None until the first.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_FUNCTION_H_
