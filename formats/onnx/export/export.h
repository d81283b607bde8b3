// Functions as ONNX models, of ops and dtypes that ONNX Runtime has kernels for on a CPU.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_EXPORT_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_EXPORT_H_

#include <string>

#include "core/context/evaluator.h"
#include "core/graph/graph.h"

namespace ug::onnx {

// The bytes of a file that computes the results for arguments like `signature`. The inputs are
// "input_0", ... unless they have names, and the outputs "output_0", ... Captured tensors become
// initializers.
StatusOr<std::string> Export(const Closure& closure, absl::Span<const TensorSpec> signature,
                             Evaluator& evaluator);

}  // namespace ug::onnx

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_EXPORT_H_
