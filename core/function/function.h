// A model that can be called in any context: op by op, or through a graph traced once for each
// signature. Safe to share between threads.

#ifndef UNIGRAD_CORE_FUNCTION_FUNCTION_H_
#define UNIGRAD_CORE_FUNCTION_FUNCTION_H_

#include <array>
#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "core/graph/trace.h"
#include "core/platform/fork.h"
#include "core/tensor/chained_object.h"

namespace ug {

class Runtime;

class Function final : public ChainedObject {
 public:
  // Appends exactly the function's number of outputs, which may be null.
  using Model = std::function<Status(Context&, Inputs, Outputs&)>;
  // What a model says of its outputs. A trace keeps it.
  using Note = Ref<const Object>;
  // A model that is also told the key of the function that was called, and may leave a note.
  using KeyedModel = std::function<Status(Context&, const std::string&, Inputs, Outputs&, Note&)>;
  // The functions that a model keeps alive, or nulls.
  using Parts = std::array<const Function*, 2>;

  // The most signatures whose traces are kept; the one unused for longest makes room.
  static constexpr int kMaxTraces = 64;
  // In place of a number of outputs that only running the model can tell.
  static constexpr int kVariadic = -1;

  // A `runtime` runs its graphs in place of the evaluator's.
  Function(std::string name, int num_outputs, Model model, bool traces,
           const Runtime* runtime = nullptr, Parts parts = {});
  Function(std::string name, int num_outputs, KeyedModel model, bool traces,
           const Runtime* runtime = nullptr, Parts parts = {});
  // The model and the traces of `function`, with `key` as part of each signature.
  Function(const Function& function, std::string key);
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

  Status Call(Context& context, Inputs inputs, Outputs& outputs, Note* note = nullptr) const;

  // The graph for a signature, which may be partly unknown, whether or not calls go through one.
  StatusOr<Closure> Trace(Context& outer, absl::Span<const TensorSpec> signature) const;

  // For the backward function of a custom gradient: the rule for forward mode, if there is one.
  //   (inputs..., outputs..., a tangent like each input...) -> a tangent like each output, or null
  const Function* tangent_rule() const { return tangent_rule_.get(); }
  // Only before anything else holds this function.
  void set_tangent_rule(Ref<const Function> rule) { tangent_rule_ = std::move(rule); }

  // A graph holds the backward function of each custom gradient in it, and that function holds its
  // parts and their traces, so one that calls its own forward function would hold itself. The
  // function with the custom gradient therefore has one of these. When the last is gone the
  // backward function is retired: from then on, it and its parts keep no trace that holds a retired
  // function.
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

  // The function that has the model and the cache.
  const Function& base() const { return base_ ? *base_ : *this; }
  StatusOr<Ref<const Traced>> TraceFor(Context& outer, Inputs inputs) const;
  // `walk` is unique to one retirement.
  void BreakCycles(uint64_t walk, int depth) const;
  Ref<const Traced> Find(const Context& outer, const std::string& key, Inputs inputs) const;
  // Returns the trace to use for `inputs`, which `traced` was made for.
  Ref<const Traced> Keep(const Ref<const Traced>& traced, const Context& outer,
                         Inputs inputs) const;
  Status RunModel(Context& context, Inputs inputs, Outputs& outputs, Note& note) const;
  Status CallOpByOp(Context& context, Inputs inputs, Outputs& outputs, Note& note) const;

  const std::string name_;
  const int num_outputs_;
  const KeyedModel model_;
  const bool traces_;
  const Runtime* const runtime_;
  const Ref<const Traced> fixed_;
  const Ref<const Function> base_;
  const std::string key_;
  const Parts parts_ = {};
  Ref<const Function> tangent_rule_;
  mutable std::atomic<int> uses_as_gradient_ = 0;

  mutable Mutex mutex_;
  mutable std::vector<Ref<const Traced>> cache_;  // The most recently used first.
  mutable uint64_t last_walk_ = 0;                // Of the retirements that have reached it.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_FUNCTION_H_
