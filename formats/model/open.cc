#include "formats/model/open.h"

#include "absl/strings/match.h"
#include "core/base/limits.h"
#include "formats/graphdef/import/graphdef_file.h"
#include "formats/io/file_format.h"
#include "formats/io/input_file.h"
#include "formats/onnx/import/onnx_file.h"
#include "formats/safetensors/safetensors.h"

namespace ug::model {

StatusOr<std::unique_ptr<importer::ModelFile>> OpenModel(const std::string& path,
                                                         absl::Span<const std::string> tags,
                                                         Evaluator& evaluator) {
  UG_ASSIGN_OR_RETURN(const files::InputFile file, files::InputFile::Open(path));
  if (file.size() > kMaxGraphBytes) {
    return InvalidArgument(path, ": a model's file cannot be over 2 GiB, and this is ", file.size(),
                           " bytes");
  }
  UG_ASSIGN_OR_RETURN(std::string bytes, file.ReadText(0, file.size(), "the model"));
  const files::FileFormat format = files::FormatOf(bytes);
  if (!tags.empty()) return InvalidArgument(path, ": only a SavedModel has tags");
  StatusOr<std::unique_ptr<importer::ModelFile>> model =
      format == files::FileFormat::kOnnx ? onnx::ReadModel(path, std::move(bytes), evaluator)
                                         : graphdef::ReadModel(path, std::move(bytes), evaluator);
  if (model.ok() || absl::StartsWith(model.status().message(), path)) return model;
  return Status(model.status().code(), Message(path, ": ", model.status().message()));
}

StatusOr<std::unique_ptr<files::TensorFile>> OpenTensorFile(const std::string& path) {
  UG_ASSIGN_OR_RETURN(files::InputFile file, files::InputFile::Open(path));
  return files::OpenSafetensors(std::move(file));
}

}  // namespace ug::model
