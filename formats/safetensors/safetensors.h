// The safetensors format: the length of a header, the header, and the elements of named tensors.

#ifndef UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_
#define UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_

#include <string>

#include "core/tensor/hash_map.h"
#include "core/tensor/tensor.h"
#include "formats/io/input_file.h"
#include "formats/safetensors/safetensors_header.h"

namespace ug::files {

// Each tensor has a name, and its elements in memory.
Status SaveSafetensors(const std::string& path, absl::Span<const std::string> names, Inputs tensors,
                       Metadata metadata);

// An open file whose header agrees with itself and with the file's size. Any thread may use it.
class SafetensorsFile {
 public:
  static StatusOr<SafetensorsFile> Open(const std::string& path);

  const SafetensorsHeader& header() const { return header_; }
  // Of a key of the metadata; null if there is no such key.
  const char* FindValue(const char* key) const;
  // See ReadElements for `widen`.
  StatusOr<TensorRef> Load(const std::string& name, bool widen) const;

 private:
  SafetensorsFile(InputFile file, SafetensorsHeader header, uint64_t data_start);

  Status CheckSize(const StoredTensor& tensor) const;
  Status CheckLayout() const;

  InputFile file_;
  SafetensorsHeader header_;
  uint64_t data_start_;
  HashMap<std::string, size_t> positions_;           // In the header, by name.
  HashMap<std::string_view, size_t> key_positions_;  // A move leaves the header's keys in place.
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_
