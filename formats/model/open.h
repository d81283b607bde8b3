// Opens a model, or a file of named tensors, in whichever format its content shows it to be.

#ifndef UNIGRAD_FORMATS_MODEL_OPEN_H_
#define UNIGRAD_FORMATS_MODEL_OPEN_H_

#include <memory>
#include <string>

#include "formats/import/model_file.h"
#include "formats/io/tensor_file.h"

namespace ug::model {

StatusOr<std::unique_ptr<importer::ModelFile>> OpenModel(const std::string& path,
                                                         absl::Span<const std::string> tags,
                                                         Evaluator& evaluator);

StatusOr<std::unique_ptr<files::TensorFile>> OpenTensorFile(const std::string& path);

}  // namespace ug::model

#endif  // UNIGRAD_FORMATS_MODEL_OPEN_H_
