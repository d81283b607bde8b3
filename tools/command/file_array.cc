#include "tools/command/file_array.h"

#include <algorithm>

#include "tools/command/printable.h"

namespace ug::command {

std::vector<std::string> KeysOf(const UG_TensorFile* file) {
  std::vector<std::string> keys(std::max(UG_TensorFileNumTensors(file), 0));
  for (int i = 0; i < Count(keys); ++i) keys[i] = UG_TensorFileTensorName(file, i);
  return keys;
}

FileArray::FileArray(const Binding& binding, UG_Status* status)
    : file(UG_OpenTensorFile(binding.file.c_str(), status)), place(binding.file) {
  const std::vector<std::string> keys = KeysOf(file.get());
  key = binding.key.value_or(keys.size() == 1 ? keys[0] : binding.name);
  if (keys.size() != 1) place += ":" + key;
  if (binding.key || std::ranges::count(keys, key) > 0) return;
  Fail(status, binding.file + " has no array called '" + key + "'; it has " + Listed(keys) +
                   ". Choose one with " + binding.file + ":KEY");
}

}  // namespace ug::command
