// Turns what a Builder has written into the bytes of a file.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_ENCODE_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_ENCODE_H_

#include <string>
#include <vector>

#include "formats/onnx/export/builder.h"

namespace ug::onnx::writing {

// An input, an initializer or an output of the model.
struct Named {
  std::string name;
  Value value;
  TensorRef stored;  // Of an initializer.
};

// The names must be distinct. Nodes and initializers that nothing needs are left out.
StatusOr<std::string> Encode(const Builder& builder, const std::string& name,
                             const std::vector<Named>& sources, const std::vector<Named>& outputs);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_ENCODE_H_
