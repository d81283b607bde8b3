// The JSON at the start of a safetensors file, which says where each tensor is.

#ifndef UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_HEADER_H_
#define UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_HEADER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "formats/io/tensor_file.h"

namespace ug::files {

struct StoredTensor {
  std::string name;
  std::string type;  // "F32" and so on.
  Dims dims;
  // In bytes, from the end of the header.
  uint64_t begin = 0;
  uint64_t end = 0;
};

// Names are distinct, and so are keys.
struct SafetensorsHeader {
  std::vector<StoredTensor> tensors;
  Metadata metadata;
};

// Checks the form of the JSON, and not what it claims. An error's message names the place in it.
StatusOr<SafetensorsHeader> ParseSafetensorsHeader(const std::string& json);

// Fails for a name or key that is repeated or reserved, and for a string that is not UTF-8.
StatusOr<std::string> FormatSafetensorsHeader(const SafetensorsHeader& header);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_HEADER_H_
