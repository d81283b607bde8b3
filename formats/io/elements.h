// The element types that files hold, and how each becomes one of our dtypes.

#ifndef UNIGRAD_FORMATS_IO_ELEMENTS_H_
#define UNIGRAD_FORMATS_IO_ELEMENTS_H_

#include <bit>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"
#include "formats/io/input_file.h"

namespace ug::files {

static_assert(std::endian::native == std::endian::little, "files are written as memory holds them");

struct Encoding {
  const char* safetensors;  // Its name in each format; NumPy's is empty if it has none.
  const char* numpy;
  size_t size;
  DType dtype;
  // Turns the `count` elements at the start of `data` into those of `dtype`, in place. Null if they
  // are that already. Fails if one does not fit.
  bool (*convert)(std::byte* data, int64_t count);
};

// What `name` means in the format whose column is `format`; null for a type that cannot be loaded.
const Encoding* FindEncoding(const char* Encoding::*format, std::string_view name);
// The error for such a type. `what` names the tensor.
Status RefuseEncoding(const InputFile& file, const std::string& what, const char* Encoding::*format,
                      std::string_view name);

// How a dense dtype is saved.
const Encoding& EncodingOf(DType dtype);

// Reads a tensor whose shape is within the limits.
StatusOr<TensorRef> ReadElements(const InputFile& file, uint64_t offset, const std::string& what,
                                 const Encoding& encoding, std::endian order, const Shape& shape);

inline std::string_view BytesOf(const Tensor& tensor) {
  return {tensor.data<char>(), tensor.bytes()};
}

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_ELEMENTS_H_
