// vmap: a context in which a model is written for one example, and runs on many.
//
// A batched value is a stand-in with the spec of one example. An op on shared values alone goes to
// the parent as it is. For any other, the first of these that the record allows decides:
//
//   a rule of its own                               that rule: see core/ops/batching/rules.h
//   elementwise, a reshape, a reduction, Stacked    the op itself, once
//   a composite, if linear or without a gradient    its parts
//   anything else                                   a loop over the examples

#ifndef UNIGRAD_CORE_TRANSFORMS_BATCHING_BATCHER_H_
#define UNIGRAD_CORE_TRANSFORMS_BATCHING_BATCHER_H_

#include <vector>

#include "core/context/batching.h"
#include "core/context/context.h"
#include "core/graph/graph.h"
#include "core/graph/trace.h"
#include "core/transforms/companions.h"

namespace ug {

// It is no Wrapper, since it counts as a trace: the stand-ins have no elements, so loops and
// branches have to reach it as graphs, and no tape below it may be shown one.
class Batcher final : public Context {
 public:
  Batcher(Context& parent, Batch batch);

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;
  const Trace* trace() const override { return trace_.get(); }
  Evaluator& evaluator() override { return parent_->evaluator(); }

  // The tensor that stands for `value` in this context, and the way back. Both pass a null on.
  TensorRef Enter(Batched value);
  Batched Leave(TensorRef tensor) const;

  // Ends the stand-ins.
  void Close();

 private:
  class Rule;

  const Ref<Context> parent_;
  const Batch batch_;
  const Ref<Trace> trace_;
  Companions<Batched> values_;
};

// Runs `body` on the examples of `inputs`, and appends what it returns.
Status RunBatched(Context& context, const Batch& batch, Body body, absl::Span<const Batched> inputs,
                  std::vector<Batched>& results);
Status ReplayBatched(Context& context, const Batch& batch, const Graph& graph,
                     absl::Span<const Batched> inputs, std::vector<Batched>& results);

// The examples along the first axis of a dense tensor.
Batched StackedValue(TensorRef tensor);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BATCHING_BATCHER_H_
