#include "core/context/assumptions.h"

namespace ug {
namespace {

Assumptions* AssumptionsOf(Context& context) {
  if (context.trace() == nullptr) return nullptr;
  Context* root = &context;
  while (const auto* wrapper = dynamic_cast<Wrapper*>(root)) root = &wrapper->parent();
  auto* keeper = dynamic_cast<AssumptionKeeper*>(root);
  return keeper != nullptr ? keeper->assumptions() : nullptr;
}

std::vector<int> NumbersIn(const Trace* trace, Inputs tensors) {
  std::vector<int> numbers;
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr && tensor->trace() == trace) numbers.push_back(tensor->index());
  }
  return numbers;
}

}  // namespace

void NoteValueRead(Context& context, const Tensor& tensor) {
  if (tensor.trace() == nullptr || tensor.trace() != context.trace()) return;
  if (Assumptions* kept = AssumptionsOf(context)) kept->values_read.push_back(tensor.index());
}

void NoteDerivation(Context& context, absl::Span<const TensorRef> results, Inputs premises) {
  Assumptions* kept = AssumptionsOf(context);
  if (kept == nullptr) return;
  const Trace* trace = context.trace();
  kept->derivations.push_back({NumbersIn(trace, Borrow(results)), NumbersIn(trace, premises)});
}

}  // namespace ug
