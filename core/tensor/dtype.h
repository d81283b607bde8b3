// Element types, numbered as TensorFlow numbers them.

#ifndef UNIGRAD_CORE_TENSOR_DTYPE_H_
#define UNIGRAD_CORE_TENSOR_DTYPE_H_

#include <cstddef>
#include <cstdint>

namespace ug {

enum class DType : int32_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt64 = 9,
  kBool = 10,
  kVariant = 21,  // A scalar that holds a tensor list.
};

inline constexpr DType kDTypes[] = {DType::kFloat32, DType::kFloat64, DType::kInt32,  DType::kUint8,
                                    DType::kInt64,   DType::kBool,    DType::kVariant};

// The dtypes that an input or attribute accepts.
struct DTypeSet {
  uint32_t bits = 0;

  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : bits(uint32_t{1} << static_cast<int>(dtype)) {}
  constexpr bool contains(DType dtype) const {
    return static_cast<uint32_t>(dtype) < 32 && (bits & DTypeSet(dtype).bits) != 0;
  }
};

constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
  a.bits |= b.bits;
  return a;
}

inline constexpr DTypeSet kFloats = DTypeSet(DType::kFloat32) | DType::kFloat64;
inline constexpr DTypeSet kIndices = DTypeSet(DType::kInt32) | DType::kInt64;
inline constexpr DTypeSet kIntegers = kIndices | DType::kUint8;
inline constexpr DTypeSet kSigned = kFloats | kIndices;
inline constexpr DTypeSet kNumbers = kFloats | kIntegers;
inline constexpr DTypeSet kDense = kNumbers | DType::kBool;
inline constexpr DTypeSet kAnyDType = kDense | DType::kVariant;

constexpr bool IsFloat(DType dtype) { return dtype == DType::kFloat32 || dtype == DType::kFloat64; }

// Bytes an element takes; 0 for a variant, which has no elements in memory.
constexpr size_t SizeOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat32:
    case DType::kInt32:
      return 4;
    case DType::kFloat64:
    case DType::kInt64:
      return 8;
    case DType::kUint8:
    case DType::kBool:
      return 1;
    default:
      return 0;
  }
}

// "float32", "int64", ...
const char* NameOf(DType dtype);

template <typename T>
inline constexpr DType kDTypeOf = DType::kInvalid;
template <>
inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <>
inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <>
inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <>
inline constexpr DType kDTypeOf<uint8_t> = DType::kUint8;
template <>
inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <>
inline constexpr DType kDTypeOf<bool> = DType::kBool;

// Calls `visit(T{})` with the C++ type of `dtype`, which must be in kDense.
template <typename Visitor>
decltype(auto) VisitDType(DType dtype, Visitor&& visit) {
  switch (dtype) {
    case DType::kFloat32:
      return visit(float{});
    case DType::kFloat64:
      return visit(double{});
    case DType::kInt32:
      return visit(int32_t{});
    case DType::kInt64:
      return visit(int64_t{});
    case DType::kUint8:
      return visit(uint8_t{});
    default:
      return visit(bool{});
  }
}

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_DTYPE_H_
