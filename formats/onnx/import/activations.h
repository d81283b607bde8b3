// The activations that are both ops and what a recurrent op may name.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_ACTIVATIONS_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_ACTIVATIONS_H_

#include <optional>

#include "core/context/expr.h"

namespace ug::onnx::reader {

struct Activation {
  Expr operator()(const Expr& x) const { return apply(x, alpha.value_or(0), beta.value_or(0)); }

  const char* name;
  Expr (*apply)(const Expr& x, double alpha, double beta);
  // The defaults of the parameters that it has.
  std::optional<double> alpha;
  std::optional<double> beta;
};

absl::Span<const Activation> Activations();

}  // namespace ug::onnx::reader

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_ACTIVATIONS_H_
