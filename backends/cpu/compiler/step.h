// Work that a pass has prepared for fixed shapes, such as a fused loop. It is a node of op type
// _Step, which exists only between the passes and the plan.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_STEP_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_STEP_H_

#include <string>
#include <vector>

#include "core/context/evaluator.h"

namespace ug {

// Immutable once emitted: any number of threads may run it at once.
class Step : public Object {
 public:
  using Sources = const void* const*;
  using Targets = void* const*;

  // Takes the elements of each input and output, all dense. It keeps no pointer, and takes scratch
  // memory from ug::Block alone. It is called even if its operands are empty.
  virtual Status Run(Evaluator& evaluator, Sources in, Targets out) const = 0;

  // For the printed plan and for profiles: "Fused(Mul, Tanh, Sum)".
  std::string description;
  std::vector<TensorSpec> outputs;  // All static.
  // Empty, or for each output -1 or an input of as many bytes. The plan gives the output that
  // input's very buffer if nothing else reads it any more; otherwise they do not overlap.
  std::vector<int> may_overwrite;
  // Output 0 is input 0 with a part changed, which is all the work if the two share a buffer.
  bool updates = false;
};

// A step that runs `body`, which takes and returns what Step::Run does.
template <typename Body>
Ref<Step> NewStep(std::string description, std::vector<TensorSpec> outputs, Body body) {
  struct Closed final : Step {
    explicit Closed(Body code) : run(std::move(code)) {}
    Status Run(Evaluator& evaluator, Sources in, Targets out) const override {
      return run(evaluator, in, out);
    }
    const Body run;
  };
  Ref<Step> step = New<Closed>(std::move(body));
  step->description = std::move(description);
  step->outputs = std::move(outputs);
  return step;
}

// Appends the node to a trace. The inputs must be static.
Status EmitStep(Context& builder, Ref<const Step> step, Inputs inputs, Outputs& outputs);

// Null unless `op` is a _Step.
const Step* StepOf(const Op& op);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_STEP_H_
