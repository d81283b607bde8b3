// Element types.

#ifndef UNIGRAD_CPP_DTYPE_H_
#define UNIGRAD_CPP_DTYPE_H_

#include <iosfwd>
#include <type_traits>

#include "unigrad/tensor.h"

namespace unigrad {

enum class DType : UG_DataType {
  kFloat32 = UG_FLOAT32,
  kFloat64 = UG_FLOAT64,
  kInt32 = UG_INT32,
  kUint8 = UG_UINT8,
  kInt64 = UG_INT64,
  kBool = UG_BOOL,
  kVariant = UG_VARIANT,  // A scalar that holds a list of tensors.
};

// "float32" and so on.
inline const char* DTypeName(DType dtype) {
  return UG_DataTypeName(static_cast<UG_DataType>(dtype));
}

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, DType dtype) {
  return out << DTypeName(dtype);
}

// The dtype whose elements are of type T.
template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, float>) {
    return DType::kFloat32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::kFloat64;
  } else if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return DType::kUint8;
  } else {
    static_assert(std::is_integral_v<T> && std::is_signed_v<T> && sizeof(T) >= 4,
                  "elements are float, double, int32_t, int64_t, uint8_t or bool");
    return sizeof(T) == 4 ? DType::kInt32 : DType::kInt64;
  }
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_DTYPE_H_
