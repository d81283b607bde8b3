// An ONNX file as a model.

#ifndef UNIGRAD_FORMATS_ONNX_IMPORT_ONNX_FILE_H_
#define UNIGRAD_FORMATS_ONNX_IMPORT_ONNX_FILE_H_

#include <memory>
#include <string>

#include "formats/import/model_file.h"

namespace ug::onnx {

// `bytes` are those of the file at `path`, beside which its external data is. The caller puts the
// path in front of an error.
StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path, std::string bytes,
                                                         Evaluator& evaluator);

}  // namespace ug::onnx

#endif  // UNIGRAD_FORMATS_ONNX_IMPORT_ONNX_FILE_H_
