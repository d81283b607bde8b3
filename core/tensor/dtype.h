// Element types: the one table of what is known of each, and the sets and dispatch made from it.

#ifndef UNIGRAD_CORE_TENSOR_DTYPE_H_
#define UNIGRAD_CORE_TENSOR_DTYPE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ug {

// The numbers are TensorFlow's.
enum class DType : int32_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kUint16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kVariant = 21,  // A scalar that holds a tensor list.
  kUint32 = 22,
  kUint64 = 23,
};

// A brain float has float32's exponent and a shorter significand. A complex number is two floats,
// its real part first, and has their digits.
enum class DTypeClass { kInvalid, kBool, kUnsigned, kSigned, kFloat, kBrain, kComplex, kList };

constexpr double PowerOfTwo(int exponent) {
  return __builtin_bit_cast(double, static_cast<uint64_t>(exponent + 1023) << 52);
}

struct DTypeInfo {
  DType dtype = DType::kInvalid;
  const char* name = "invalid";
  DTypeClass kind = DTypeClass::kInvalid;
  int size = 0;    // In bytes. A list has no elements in memory.
  int digits = 0;  // The bits of an integer without its sign, or of a float's significand.
  // What an op runs in if it has no kernel for this one: see core/context/narrow.h.
  DType computes_in = DType::kInvalid;
  // What a file's elements become, unless they are asked for as they are stored.
  DType loads_as = DType::kInvalid;

  // Of a float, which is laid out as IEEE 754 lays out its own.
  constexpr int max_exponent() const { return (1 << (8 * size - digits - 1)) - 1; }
  constexpr double epsilon() const { return PowerOfTwo(1 - digits); }
  constexpr double smallest_normal() const { return PowerOfTwo(1 - max_exponent()); }
  constexpr double largest() const { return (2 - epsilon()) * PowerOfTwo(max_exponent()); }
  // An integer or a bool holds the whole numbers in [lowest, beyond).
  constexpr double lowest() const { return kind == DTypeClass::kSigned ? -beyond() : 0; }
  constexpr double beyond() const { return PowerOfTwo(digits); }
};

// clang-format off
inline constexpr DTypeInfo kDTypeTable[] = {
    //                                                       size digits computes in         loads as
    {DType::kFloat32,    "float32",    DTypeClass::kFloat,     4, 24, DType::kFloat32,    DType::kFloat32},
    {DType::kFloat64,    "float64",    DTypeClass::kFloat,     8, 53, DType::kFloat64,    DType::kFloat64},
    {DType::kFloat16,    "float16",    DTypeClass::kFloat,     2, 11, DType::kFloat32,    DType::kFloat32},
    {DType::kBfloat16,   "bfloat16",   DTypeClass::kBrain,     2,  8, DType::kFloat32,    DType::kFloat32},
    {DType::kComplex64,  "complex64",  DTypeClass::kComplex,   8, 24, DType::kComplex64,  DType::kComplex64},
    {DType::kComplex128, "complex128", DTypeClass::kComplex,  16, 53, DType::kComplex128, DType::kComplex128},
    {DType::kInt8,       "int8",       DTypeClass::kSigned,    1,  7, DType::kInt32,      DType::kInt32},
    {DType::kInt16,      "int16",      DTypeClass::kSigned,    2, 15, DType::kInt32,      DType::kInt32},
    {DType::kInt32,      "int32",      DTypeClass::kSigned,    4, 31, DType::kInt32,      DType::kInt32},
    {DType::kInt64,      "int64",      DTypeClass::kSigned,    8, 63, DType::kInt64,      DType::kInt64},
    {DType::kUint8,      "uint8",      DTypeClass::kUnsigned,  1,  8, DType::kInt32,      DType::kUint8},
    {DType::kUint16,     "uint16",     DTypeClass::kUnsigned,  2, 16, DType::kInt32,      DType::kInt32},
    {DType::kUint32,     "uint32",     DTypeClass::kUnsigned,  4, 32, DType::kInt64,      DType::kInt64},
    {DType::kUint64,     "uint64",     DTypeClass::kUnsigned,  8, 64, DType::kUint64,     DType::kInt64},
    {DType::kBool,       "bool",       DTypeClass::kBool,      1,  1, DType::kBool,       DType::kBool},
    {DType::kVariant,    "variant",    DTypeClass::kList,      0,  0, DType::kVariant,    DType::kVariant},
};
// clang-format on

inline constexpr auto kDTypes = [] {
  std::array<DType, std::size(kDTypeTable)> dtypes{};
  for (size_t i = 0; i < dtypes.size(); ++i) dtypes[i] = kDTypeTable[i].dtype;
  return dtypes;
}();

// The dtypes that an input or attribute accepts.
struct DTypeSet {
  static constexpr uint32_t kCapacity = 32;
  uint32_t bits = 0;

  constexpr DTypeSet() = default;
  constexpr DTypeSet(DType dtype) : bits(uint32_t{1} << static_cast<int>(dtype)) {}
  constexpr bool contains(DType dtype) const {
    return static_cast<uint32_t>(dtype) < kCapacity && (bits & DTypeSet(dtype).bits) != 0;
  }
};

constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
  a.bits |= b.bits;
  return a;
}
constexpr DTypeSet operator-(DTypeSet a, DTypeSet b) {
  a.bits &= ~b.bits;
  return a;
}
constexpr DTypeSet operator&(DTypeSet a, DTypeSet b) { return a - (a - b); }

constexpr DTypeSet DTypesOf(DTypeClass kind) {
  DTypeSet set;
  for (const DTypeInfo& info : kDTypeTable) set = info.kind == kind ? set | info.dtype : set;
  return set;
}

inline constexpr DTypeSet kFloats = DTypesOf(DTypeClass::kFloat) | DTypesOf(DTypeClass::kBrain);
inline constexpr DTypeSet kUnsigned = DTypesOf(DTypeClass::kUnsigned);
inline constexpr DTypeSet kIntegers = DTypesOf(DTypeClass::kSigned) | kUnsigned;
inline constexpr DTypeSet kIndices = DTypeSet(DType::kInt32) | DType::kInt64;
inline constexpr DTypeSet kNumbers = kFloats | kIntegers;
inline constexpr DTypeSet kSigned = kNumbers - kUnsigned;
inline constexpr DTypeSet kReals = kNumbers | DType::kBool;
// An op computes with these if core/context/complex.h is told how. So they are not among kNumbers.
inline constexpr DTypeSet kComplexes = DTypesOf(DTypeClass::kComplex);
inline constexpr DTypeSet kInexact = kFloats | kComplexes;
inline constexpr DTypeSet kDense = kReals | kComplexes;
inline constexpr DTypeSet kAnyDType = kDense | DType::kVariant;

// Those that compute in another.
inline constexpr DTypeSet kNarrow = [] {
  DTypeSet set;
  for (const DTypeInfo& row : kDTypeTable)
    set = row.computes_in != row.dtype ? set | row.dtype : set;
  return set;
}();
inline constexpr DTypeSet kNarrowFloats = kNarrow & kFloats;

inline constexpr auto kDTypesByNumber = [] {
  std::array<DTypeInfo, DTypeSet::kCapacity> infos{};
  for (const DTypeInfo& info : kDTypeTable) infos[static_cast<int>(info.dtype)] = info;
  return infos;
}();

// Any number that is no dtype's gives the row of kInvalid.
constexpr const DTypeInfo& InfoOf(DType dtype) {
  const auto number = static_cast<uint32_t>(dtype);
  return kDTypesByNumber[number < DTypeSet::kCapacity ? number : 0];
}
constexpr const char* NameOf(DType dtype) { return InfoOf(dtype).name; }
constexpr size_t SizeOf(DType dtype) { return InfoOf(dtype).size; }
constexpr DType ComputesIn(DType dtype) { return InfoOf(dtype).computes_in; }
constexpr bool IsFloat(DType dtype) { return kFloats.contains(dtype); }
constexpr bool IsComplex(DType dtype) { return kComplexes.contains(dtype); }
constexpr bool IsInexact(DType dtype) { return kInexact.contains(dtype); }

// The one of `among` that has the digits of `dtype`, or else `dtype`.
constexpr DType WithDigitsOf(DType dtype, DTypeSet among) {
  for (const DTypeInfo& info : kDTypeTable) {
    if (among.contains(info.dtype) && info.digits == InfoOf(dtype).digits) return info.dtype;
  }
  return dtype;
}
// The float that a complex dtype is made of, and the way back. Each leaves any other as it is.
constexpr DType PartOf(DType dtype) {
  return IsComplex(dtype) ? WithDigitsOf(dtype, kFloats) : dtype;
}
constexpr DType ComplexOf(DType dtype) { return WithDigitsOf(dtype, kComplexes); }

template <int kSize>
using UnsignedOfSize =
    std::conditional_t<(kSize < 4), std::conditional_t<kSize == 1, uint8_t, uint16_t>,
                       std::conditional_t<kSize == 4, uint32_t, uint64_t>>;

// The value of a float dtype that is nearest to `value`, and for a narrow float the bits of that.
double RoundTo(DType dtype, double value);
uint32_t EncodeFloat(DType dtype, double value);
double DecodeFloat(DType dtype, uint32_t bits);

// An element of a narrow float, for reading and writing one at a time.
template <DType kDType>
struct NarrowFloat {
  NarrowFloat() = default;
  explicit NarrowFloat(double value) : bits(EncodeFloat(kDType, value)) {}
  operator double() const { return DecodeFloat(kDType, bits); }

  UnsignedOfSize<SizeOf(kDType)> bits;
};

template <DType kDType>
constexpr auto ZeroOf() {
  constexpr DTypeInfo kInfo = InfoOf(kDType);
  if constexpr (kInfo.kind == DTypeClass::kBool) {
    return false;
  } else if constexpr (kInfo.kind == DTypeClass::kUnsigned) {
    return UnsignedOfSize<kInfo.size>{};
  } else if constexpr (kInfo.kind == DTypeClass::kSigned) {
    return std::make_signed_t<UnsignedOfSize<kInfo.size>>{};
  } else if constexpr (kNarrowFloats.contains(kDType)) {
    return NarrowFloat<kDType>{};
  } else if constexpr (kDType == DType::kFloat32) {
    return float{};
  } else {
    static_assert(kDType == DType::kFloat64);
    return double{};
  }
}

// The C++ type of the elements of a real dtype. kDTypeOf is the way back.
template <DType kDType>
using ElementOf = decltype(ZeroOf<kDType>());

// Throws std::logic_error, which the C API reports as INTERNAL.
[[noreturn]] void ThrowUnhandled(DType dtype);

// Calls `visit(T{})` with the C++ type of `dtype`. It is compiled for each dtype of `kSet`, and
// never takes a dtype outside that for another.
template <DTypeSet kSet = kReals, typename Visitor>
constexpr decltype(auto) VisitDType(DType dtype, Visitor&& visit) {
  constexpr auto kFirst = static_cast<DType>(__builtin_ctz(kSet.bits));
  if constexpr ((kSet - kFirst).bits != 0) {
    if (dtype != kFirst) return VisitDType<kSet - kFirst>(dtype, visit);
  } else if (dtype != kFirst) {
    ThrowUnhandled(dtype);
  }
  return visit(ElementOf<kFirst>{});
}

// The same for the floats that kernels compute in.
template <typename Visitor>
decltype(auto) VisitFloat(DType dtype, Visitor&& visit) {
  return VisitDType<kFloats - kNarrow>(dtype, visit);
}

template <typename T>
inline constexpr DType kDTypeOf = [] {
  for (const DType dtype : kDTypes) {
    const auto is_it = []<typename U>(U /*type*/) { return std::is_same_v<T, U>; };
    if (kReals.contains(dtype) && VisitDType(dtype, is_it)) return dtype;
  }
  return DType::kInvalid;
}();

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_DTYPE_H_
