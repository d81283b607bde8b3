#include "formats/model/open.h"

#include "absl/strings/match.h"
#include "formats/graphdef/format/text.h"
#include "formats/graphdef/import/graphdef_file.h"
#include "formats/io/file_format.h"
#include "formats/io/input_file.h"
#include "formats/io/system_error.h"
#include "formats/npy/npy.h"
#include "formats/npz/npz.h"
#include "formats/onnx/import/onnx_file.h"
#include "formats/safetensors/safetensors.h"
#include "formats/saved_model/checkpoint.h"
#include "formats/saved_model/saved_model_file.h"

namespace ug::model {

StatusOr<std::unique_ptr<importer::ModelFile>> OpenModel(const std::string& path,
                                                         absl::Span<const std::string> tags,
                                                         Evaluator& evaluator) {
  const StatusOr<files::InputFile> file = files::InputFile::Open(path);
  if (files::ErrnoOf(file.status()) == EISDIR) return saved_model::ReadModel(path, tags, evaluator);
  UG_RETURN_IF_ERROR(file.status());
  UG_ASSIGN_OR_RETURN(std::string bytes, file->ReadMessage());
  const files::FileFormat format = files::FormatOf(graphdef::WithoutByteOrderMark(bytes));
  if (format == files::FileFormat::kSavedModel)
    return saved_model::ReadModel(path, tags, evaluator);
  if (!tags.empty()) return InvalidArgument(path, ": only a SavedModel has tags");
  StatusOr<std::unique_ptr<importer::ModelFile>> model =
      format == files::FileFormat::kOnnx ? onnx::ReadModel(path, std::move(bytes), evaluator)
                                         : graphdef::ReadModel(path, std::move(bytes), evaluator);
  if (model.ok() || absl::StartsWith(model.status().message(), path)) return model;
  return files::Within(path, model.status());
}

StatusOr<std::unique_ptr<files::TensorFile>> OpenTensorFile(const std::string& path) {
  if (const std::optional<std::string> prefix = saved_model::Checkpoint::FindPrefix(path))
    return saved_model::Checkpoint::Open(*prefix);
  UG_ASSIGN_OR_RETURN(files::InputFile file, files::InputFile::Open(path));
  UG_ASSIGN_OR_RETURN(const std::string start,
                      file.ReadText(0, std::min<uint64_t>(file.size(), 16), "the start"));
  const files::FileFormat format = files::FormatOf(start);
  if (format == files::FileFormat::kNpy) return files::OpenNpy(std::move(file));
  if (format == files::FileFormat::kZip) return files::OpenNpz(std::move(file));
  return files::OpenSafetensors(std::move(file));
}

}  // namespace ug::model
