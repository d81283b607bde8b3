#include "formats/import/prevent_gradient.h"

#include <algorithm>

#include "core/context/registry.h"

namespace ug::importer {
namespace {

bool CarriesGradients(const Tensor* tensor) {
  return tensor != nullptr && (IsInexact(tensor->dtype()) || tensor->dtype() == DType::kVariant);
}

}  // namespace

Status PreventGradient(Context& context, const std::string& message, Inputs inputs,
                       Outputs& outputs) {
  TensorPointers operands;
  std::ranges::copy_if(Borrow(outputs), std::back_inserter(operands), CarriesGradients);
  if (operands.empty()) return OkStatus();
  std::ranges::copy_if(inputs, std::back_inserter(operands), CarriesGradients);
  Outputs marked;
  UG_RETURN_IF_ERROR(
      context.Execute(Op(Def<"_PreventGradient">(), {{"message", message}}), operands, marked));
  int next = 0;
  for (TensorRef& output : outputs) {
    if (CarriesGradients(output.get())) output = std::move(marked[next++]);
  }
  return OkStatus();
}

}  // namespace ug::importer
