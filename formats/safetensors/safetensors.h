// The safetensors format: the length of a header, the header, and the elements of named tensors.

#ifndef UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_
#define UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_

#include <memory>
#include <string>

#include "core/tensor/tensor.h"
#include "formats/io/input_file.h"
#include "formats/io/tensor_file.h"

namespace ug::files {

// Each tensor has a name, and its elements in memory.
Status SaveSafetensors(const std::string& path, absl::Span<const std::string> names, Inputs tensors,
                       Metadata metadata);

// Fails unless the header agrees with itself and with the file's size.
StatusOr<std::unique_ptr<TensorFile>> OpenSafetensors(InputFile file);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_SAFETENSORS_SAFETENSORS_H_
