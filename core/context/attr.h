// The value of an op's attribute, and the hashed names that ops and attributes are found by.

#ifndef UNIGRAD_CORE_CONTEXT_ATTR_H_
#define UNIGRAD_CORE_CONTEXT_ATTR_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/tensor/tensor.h"

namespace ug {

constexpr uint64_t HashName(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

// A string literal hashed by the compiler, so that `op.Int("axis")` compares integers only.
struct Name {
  template <size_t N>
  consteval Name(const char (&literal)[N]) : hash(HashName({literal, N - 1})) {}
  uint64_t hash;
};

// kObject is a graph, a function or data that one pass prepares for one kernel.
enum class AttrKind { kUnset, kBool, kInt, kFloat, kString, kType, kInts, kTensor, kObject };

const char* NameOf(AttrKind kind);

class Attr {
 public:
  Attr() = default;
  template <std::integral T>
  Attr(T value)
      : kind_(std::same_as<T, bool> ? AttrKind::kBool : AttrKind::kInt),
        bits_(static_cast<int64_t>(value)) {}
  // A built-in op rounds it to float32 when it is set, as a GraphDef stores it.
  Attr(double value);
  Attr(DType value) : kind_(AttrKind::kType), bits_(static_cast<int64_t>(value)) {}
  Attr(const char* value) : Attr(std::string(value)) {}
  Attr(std::string value);
  Attr(Dims values);
  Attr(TensorRef value) : kind_(AttrKind::kTensor), object_(std::move(value)) {}
  template <typename T>
  Attr(Ref<T> value) : kind_(AttrKind::kObject), object_(std::move(value)) {}

  AttrKind kind() const { return kind_; }
  bool Bool() const { return bits_ != 0; }
  int64_t Int() const { return bits_; }
  double Float() const;
  DType Type() const { return static_cast<DType>(bits_); }
  const std::string& String() const { return As<Box<std::string>>().value; }
  const Dims& Ints() const { return As<Box<Dims>>().value; }
  template <typename T>
  const T& As() const {
    return static_cast<const T&>(*object_);
  }
  const Object* object() const { return object_.get(); }

  // Tensors and objects compare by address.
  friend bool operator==(const Attr& a, const Attr& b);

 private:
  AttrKind kind_ = AttrKind::kUnset;
  int64_t bits_ = 0;
  Ref<const Object> object_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_ATTR_H_
