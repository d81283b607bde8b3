// A SavedModel's folder, apart from its checkpoint: what was in it, and how it is written again.

#ifndef UNIGRAD_FORMATS_SAVED_MODEL_FOLDER_H_
#define UNIGRAD_FORMATS_SAVED_MODEL_FOLDER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "formats/saved_model/checkpoint.h"

namespace ug::saved_model {

class Folder {
 public:
  // `path` is the folder, or the file with its graphs.
  static StatusOr<Folder> Open(const std::string& path);

  // As the user spelt them.
  std::string path() const { return file_.has_parent_path() ? file_.parent_path() : "."; }
  std::string file() const { return file_; }
  const std::string& bytes() const { return bytes_; }

  // Makes `target` a copy with `checkpoint`, if that is not null. It must hold no model, or one
  // with the same graphs. A failure leaves what was there.
  Status SaveAs(const std::filesystem::path& target, const Records* checkpoint) const;

 private:
  Folder() = default;

  Status Write(const std::filesystem::path& target, const Records* checkpoint, bool is_new) const;
  const char* FileName() const;

  std::filesystem::path file_;
  std::string bytes_;
  std::vector<std::filesystem::path> companions_;  // Absolute.
};

}  // namespace ug::saved_model

#endif  // UNIGRAD_FORMATS_SAVED_MODEL_FOLDER_H_
