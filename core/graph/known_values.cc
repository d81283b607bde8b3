#include "core/graph/known_values.h"

#include <algorithm>

#include "core/context/evaluator.h"

namespace ug {
namespace {

constexpr int64_t kMostElements = 4 * kMaxRank;

bool IsSmall(const TensorSpec& spec) {
  return spec.is_static() && spec.shape.size() <= kMostElements;
}

// These only move elements, so a mark for "unknown" passes through them like a value.
bool AssemblesShapes(const Op& op) { return op.def().moves() || op.Is("Cast"); }

}  // namespace

void ComputeKnownValues(Evaluator& evaluator, const Op& op, Inputs inputs,
                        InferredOutputs& outputs) {
  if (inputs.empty() || outputs.empty() || op.def().stateful || op.CallsOut()) return;
  for (const InferredOutput& output : outputs) {
    if (output.value || !IsSmall(output.spec)) return;
  }
  Outputs operands;
  bool partly = false;
  for (int i = 0; i < inputs.size(); ++i) {
    const Tensor& input = *inputs[i];
    if (!IsSmall(input.spec())) return;
    if (input.value() != nullptr) {
      operands.push_back(input.value()->Alias());
      continue;
    }
    // An empty tensor has nothing to tell, and may stand for a check that the run has to make.
    if (input.size() == 0 || !kIndices.contains(input.dtype()) || !AssemblesShapes(op) ||
        !kIndices.contains(outputs[0].spec.dtype) ||
        !op.def().InputFor(i, inputs.size()).differentiable) {
      return;
    }
    partly = true;
    operands.push_back(
        input.partial_value() != nullptr
            ? input.partial_value()->Alias()
            : Tensor::Literal(input.dtype(), input.shape(), Dims(input.size(), kUnknown)));
  }
  Op anywhere = op;
  anywhere.set_device(kAnyDevice);
  Outputs values;
  // An error belongs to the run, which may never reach this node.
  if (!evaluator.Execute(anywhere, Borrow(operands), values).ok()) return;
  for (int i = 0; i < outputs.size(); ++i) {
    outputs[i].partly = partly && std::ranges::count(values[i]->Ints(), kUnknown) > 0;
    outputs[i].value = std::move(values[i]);
  }
}

}  // namespace ug
