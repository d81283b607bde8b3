// Element types.

#ifndef UNIGRAD_CPP_DTYPE_H_
#define UNIGRAD_CPP_DTYPE_H_

#include <complex>
#include <iosfwd>
#include <type_traits>

#include "unigrad/tensor.h"

namespace unigrad {

enum class DType : UG_DataType {
  kFloat32 = UG_FLOAT32,
  kFloat64 = UG_FLOAT64,
  kFloat16 = UG_FLOAT16,
  kBfloat16 = UG_BFLOAT16,
  kComplex64 = UG_COMPLEX64,
  kComplex128 = UG_COMPLEX128,
  kInt8 = UG_INT8,
  kInt16 = UG_INT16,
  kInt32 = UG_INT32,
  kInt64 = UG_INT64,
  kUint8 = UG_UINT8,
  kUint16 = UG_UINT16,
  kUint32 = UG_UINT32,
  kUint64 = UG_UINT64,
  kBool = UG_BOOL,
  kVariant = UG_VARIANT,  // A scalar that holds a list of tensors.
};

// What becomes of the 16-bit floats and of the integers that UG_DataTypeWidened changes, in a file.
enum class Loading : uint32_t {
  kWidened = 0,
  kAsStored = UG_LOAD_AS_STORED,
};

// "float32" and so on.
inline const char* DTypeName(DType dtype) {
  return UG_DataTypeName(static_cast<UG_DataType>(dtype));
}

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, DType dtype) {
  return out << DTypeName(dtype);
}

// The bits of a 16-bit float, for moving elements in and out. To compute with them, Cast the
// tensor.
struct Float16 {
  uint16_t bits;
};
struct Bfloat16 {
  uint16_t bits;
};

// The dtype whose elements are of type T.
template <typename T>
constexpr DType DTypeOf() {
  if constexpr (std::is_same_v<T, float>) {
    return DType::kFloat32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::kFloat64;
  } else if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return DType::kFloat16;
  } else if constexpr (std::is_same_v<T, Bfloat16>) {
    return DType::kBfloat16;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return DType::kComplex64;
  } else if constexpr (std::is_same_v<T, std::complex<double>>) {
    return DType::kComplex128;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, char>,
                  "elements are float, double, Float16, Bfloat16, std::complex, bool or integers");
    if (sizeof(T) == 1) return std::is_signed_v<T> ? DType::kInt8 : DType::kUint8;
    if (sizeof(T) == 2) return std::is_signed_v<T> ? DType::kInt16 : DType::kUint16;
    if (sizeof(T) == 4) return std::is_signed_v<T> ? DType::kInt32 : DType::kUint32;
    return std::is_signed_v<T> ? DType::kInt64 : DType::kUint64;
  }
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_DTYPE_H_
