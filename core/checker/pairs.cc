#include "core/checker/pairs.h"

#include <vector>

#include "core/context/complex.h"

namespace ug {
namespace {

Expr ToPairs(const Expr& z) {
  if (!z || !IsComplex(z.dtype())) return z;
  return Apply<"Pack">({RealPart(z), ImagPart(z)}, {{"axis", -1}});
}

}  // namespace

Status AsPairs(Context& context, Inputs tensors, Outputs& pairs) {
  Emitter e(context);
  for (Tensor* tensor : tensors) pairs.push_back(ToPairs({e, tensor}).ref());
  return e.status();
}

Expr FromPairs(const Expr& pairs) {
  const std::vector<Expr> parts = ApplyN<"Unpack">(2, {pairs}, {{"num", 2}, {"axis", -1}});
  return FromParts(parts[0], parts[1]);
}

Ref<Function> OverPairs(const Function& function, Inputs inputs, ComplexOutputs form) {
  std::vector<bool> paired;
  for (const Tensor* input : inputs) paired.push_back(IsComplex(input->dtype()));
  const auto model = [inner = Ref<const Function>(&function), paired, form](
                         Context& context, Inputs given, Outputs& outputs) -> Status {
    Emitter e(context);
    Outputs arguments(given.begin(), given.end());
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (paired[i]) arguments[i] = FromPairs({e, given[i]}).ref();
    }
    UG_RETURN_IF_ERROR(e.status());
    UG_RETURN_IF_ERROR(inner->Call(context, Borrow(arguments), outputs));
    for (TensorRef& output : outputs) {
      const Expr value(e, output);
      output = (form == ComplexOutputs::kAsPairs ? ToPairs(value) : RealPart(value)).ref();
    }
    return e.status();
  };
  return New<Function>(function.name(), function.num_outputs(), model, /*traces=*/false);
}

}  // namespace ug
