#include "formats/io/elements.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "formats/io/half_floats.h"

namespace ug::files {
namespace {

// From the last element back, so that none is overwritten before it is read.
template <typename From, typename To>
bool Convert(std::byte* data, int64_t count) {
  for (int64_t i = count - 1; i >= 0; --i) {
    From from;
    std::memcpy(&from, data + i * sizeof from, sizeof from);
    const auto to = static_cast<To>(from);  // NOLINT(bugprone-signed-char-misuse): a number.
    if (std::is_same_v<From, uint64_t> && to < To{}) return false;
    std::memcpy(data + i * sizeof to, &to, sizeof to);
  }
  return true;
}

template <typename T>
constexpr Encoding Native(const char* safetensors, const char* numpy) {
  return {safetensors, numpy, sizeof(T), kDTypeOf<T>, nullptr};
}

template <typename From, typename To>
constexpr Encoding Converted(const char* safetensors, const char* numpy) {
  return {safetensors, numpy, sizeof(From), kDTypeOf<To>, Convert<From, To>};
}

// The first row of each dtype is how it is saved.
constexpr Encoding kEncodings[] = {
    Native<float>("F32", "f4"),
    Native<double>("F64", "f8"),
    Native<int32_t>("I32", "i4"),
    Native<int64_t>("I64", "i8"),
    Native<uint8_t>("U8", "u1"),
    Converted<uint8_t, bool>("BOOL", "b1"),
    Converted<Float16, float>("F16", "f2"),
    Converted<BFloat16, float>("BF16", ""),
    Converted<int8_t, int32_t>("I8", "i1"),
    Converted<int16_t, int32_t>("I16", "i2"),
    Converted<uint16_t, int32_t>("U16", "u2"),
    Converted<uint32_t, int64_t>("U32", "u4"),
    Converted<uint64_t, int64_t>("U64", "u8"),
};

}  // namespace

const Encoding* FindEncoding(const char* Encoding::*format, std::string_view name) {
  for (const Encoding& encoding : kEncodings) {
    if (!name.empty() && encoding.*format == name) return &encoding;
  }
  return nullptr;
}

Status RefuseEncoding(const InputFile& file, const std::string& what, const char* Encoding::*format,
                      std::string_view name) {
  std::string known;
  for (const Encoding& encoding : kEncodings) {
    if (*(encoding.*format) != '\0') absl::StrAppend(&known, " ", encoding.*format);
  }
  return absl::UnimplementedError(Message(file.path(), ": ", what, " has elements of type ",
                                          Quoted(name), "; the types that load are", known));
}

const Encoding& EncodingOf(DType dtype) {
  return *std::find_if(std::begin(kEncodings), std::end(kEncodings),
                       [&](const Encoding& encoding) { return encoding.dtype == dtype; });
}

StatusOr<TensorRef> ReadElements(const InputFile& file, uint64_t offset, const std::string& what,
                                 const Encoding& encoding, std::endian order, const Shape& shape) {
  const size_t bytes = shape.size() * encoding.size;
  UG_RETURN_IF_ERROR(file.Has(offset, bytes, what));
  TensorRef tensor = Tensor::New(encoding.dtype, shape);
  std::byte* const data = tensor->mutable_data();
  UG_RETURN_IF_ERROR(file.Read(offset, bytes, what, data));
  for (size_t i = 0; order != std::endian::native && i < bytes; i += encoding.size) {
    std::reverse(data + i, data + i + encoding.size);
  }
  if (encoding.convert != nullptr && !encoding.convert(data, shape.size())) {
    return absl::OutOfRangeError(
        Message(file.path(), ": ", what, " has an element that is too large for ", encoding.dtype));
  }
  return tensor;
}

}  // namespace ug::files
