// A SavedModel as a model.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_SAVED_MODEL_FILE_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_SAVED_MODEL_FILE_H_

#include <memory>
#include <string>

#include "formats/import/model_file.h"

namespace ug::saved_model {

// `path` is the folder, or the file with its graphs. See UG_LoadModel for the `tags`.
StatusOr<std::unique_ptr<importer::ModelFile>> ReadModel(const std::string& path,
                                                         absl::Span<const std::string> tags,
                                                         Evaluator& evaluator);

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_SAVED_MODEL_FILE_H_
