#include "formats/onnx/export/export.h"

namespace ug::onnx {

StatusOr<std::string> Export(const Closure& /*closure*/, absl::Span<const TensorSpec> /*signature*/,
                             Evaluator& /*evaluator*/) {
  return absl::UnimplementedError("no op has a rule");
}

}  // namespace ug::onnx
