#include "formats/onnx/import/onnx_file.h"

namespace ug::onnx {

StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string&, std::string,
                                                         Evaluator&) {
  return absl::UnimplementedError("ONNX");
}

}  // namespace ug::onnx
