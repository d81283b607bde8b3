#include "formats/io/tensor_file.h"

#include "core/base/nearest_names.h"
#include "formats/io/input_file.h"

namespace ug::files {

TensorFile::TensorFile(std::string path, Metadata metadata)
    : path_(std::move(path)), metadata_(std::move(metadata)) {
  for (const auto& [key, value] : metadata_) values_[key] = value.c_str();
}

bool TensorFile::Add(const std::string& name) {
  if (!positions_.try_emplace(name, names_.size()).second) return false;
  names_.push_back(name);
  return true;
}

const char* TensorFile::FindValue(const char* key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? found->second : nullptr;
}

StatusOr<TensorRef> TensorFile::Load(const std::string& name, bool widen) const {
  const auto found = positions_.find(name);
  if (found != positions_.end()) return Read(found->second, widen);
  const std::vector<std::string_view> all(names_.begin(), names_.end());
  return absl::NotFoundError(
      Message(path_, ": has no tensor ", Quoted(name), NearestNames(all, name)));
}

}  // namespace ug::files
