#include "formats/saved_model/folder.h"

#include "formats/io/atomic_write.h"
#include "formats/io/file_format.h"
#include "formats/io/system_error.h"

namespace ug::saved_model {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCompanions[] = {"assets", "assets.extra", "debug", "keras_metadata.pb"};

StatusOr<std::string> ReadGraphs(const fs::path& path) {
  UG_ASSIGN_OR_RETURN(const files::InputFile file, files::InputFile::Open(path));
  return file.ReadMessage();
}

// The file that TensorFlow would read, or nothing.
fs::path GraphsIn(const fs::path& folder) {
  std::error_code ignored;
  for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
    if (fs::exists(folder / name, ignored)) return folder / name;
  }
  return {};
}

}  // namespace

StatusOr<Folder> Folder::Open(const std::string& path) {
  std::error_code ignored;
  Folder folder;
  folder.file_ = fs::is_directory(path, ignored) ? GraphsIn(path) : fs::path(path);
  if (folder.file_.empty()) {
    return files::WithErrno(
        InvalidArgument(path, ": is a folder with no saved_model.pb, so it is not a SavedModel"),
        EISDIR);
  }
  UG_ASSIGN_OR_RETURN(folder.bytes_, ReadGraphs(folder.file_));
  for (const char* name : kCompanions) {
    const fs::path companion = fs::absolute(folder.path(), ignored) / name;
    if (fs::exists(companion, ignored)) folder.companions_.push_back(companion);
  }
  return folder;
}

const char* Folder::FileName() const {
  return files::IsText(bytes_) ? "saved_model.pbtxt" : "saved_model.pb";
}

Status Folder::SaveAs(const fs::path& target, const Records* checkpoint) const {
  std::error_code error;
  const bool made = fs::create_directory(target, error);
  if (error) return files::SystemError(error.value(), target.string() + ": cannot be written");
  const bool is_new = GraphsIn(target).empty() && !fs::exists(target / "variables", error);
  // The graphs and the checkpoint of another model could not both be replaced in one step.
  if (!is_new && ReadGraphs(GraphsIn(target)).value_or("") != bytes_) {
    return absl::AlreadyExistsError(
        Message(target.string(), ": holds another model; remove it, or choose another"));
  }
  for (const fs::path& companion : companions_) {
    if (const fs::path copy = target / companion.filename(); is_new && fs::exists(copy, error))
      return absl::AlreadyExistsError(copy.string() + ": would be replaced by the model's own");
  }
  Status status = Write(target, checkpoint, is_new);
  if (status.ok() || !is_new) return status;
  for (const fs::path& companion : companions_)
    fs::remove_all(target / companion.filename(), error);
  fs::remove_all(target / "variables", error);
  if (made) fs::remove(target, error);
  return status;
}

// A new folder becomes a model with its last file, and an old one changes with the index.
Status Folder::Write(const fs::path& target, const Records* checkpoint, bool is_new) const {
  std::error_code error;
  const auto outcome = [&](const fs::path& path) {
    return error ? files::SystemError(error.value(), path.string() + ": cannot be saved")
                 : OkStatus();
  };
  for (const fs::path& companion : companions_) {
    const fs::path copy = target / companion.filename();
    if (fs::equivalent(companion, copy, error)) continue;
    fs::copy(companion, copy, fs::copy_options::recursive | fs::copy_options::overwrite_existing,
             error);
    UG_RETURN_IF_ERROR(outcome(companion));
  }
  if (checkpoint != nullptr) {
    fs::create_directory(target / "variables", error);
    UG_RETURN_IF_ERROR(outcome(target / "variables"));
    UG_RETURN_IF_ERROR(WriteCheckpoint(target / "variables/variables", *checkpoint));
    // It is a hash of the old checkpoint, and TensorFlow does without.
    fs::remove(target / "fingerprint.pb", error);
  }
  return is_new ? files::WriteAtomically(target / FileName(), {bytes_}) : OkStatus();
}

}  // namespace ug::saved_model
