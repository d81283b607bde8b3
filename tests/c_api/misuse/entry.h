// A public function as data, so that one test can call them all. tools/api/misuse.py writes the
// table from the headers.

#ifndef UNIGRAD_TESTS_C_API_MISUSE_ENTRY_H_
#define UNIGRAD_TESTS_C_API_MISUSE_ENTRY_H_

#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>

#include "tests/c_api/misuse/world.h"

namespace ug::test {

// An argument or result of any C type. The fields that the type does not use are zero.
struct Value {
  template <typename T>
  static constexpr Value Of(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      return {.real = value};
    } else if constexpr (std::is_function_v<std::remove_pointer_t<T>>) {
      return {.pointer = reinterpret_cast<void*>(value)};
    } else if constexpr (std::is_convertible_v<T, const void*>) {
      return {.pointer = const_cast<void*>(static_cast<const void*>(value))};
    } else {
      return {.integer = static_cast<int64_t>(value)};
    }
  }

  int64_t integer = 0;
  double real = 0;
  void* pointer = nullptr;
};

template <typename T>
T As(const Value& value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(value.pointer);
  } else {
    return static_cast<T>(std::is_floating_point_v<T> ? T(value.real) : T(value.integer));
  }
}

enum class Role {
  kStatus,
  kContext,
  kTensor,
  kString,
  kPointer,  // Any other handle, data, or a callback.
  kTensors,
  kStrings,
  kIntegers,
  kOutputs,
  kOutput,  // One pointer that the function sets.
  kCount,
  kIndex,  // Or a rank: it is not negative, and never near 2^31.
  kEnum,
  kFlags,
  kNumber,
  kReal,
};

// What a context must be.
enum class Need { kAny, kGraph, kTape, kScope, kPlainEager, kValues };

struct Parameter {
  const char* name = nullptr;  // Null after the last.
  Role role = Role::kNumber;
  Value (*sample)(World&) = nullptr;
  bool nullable = false;
  bool nullable_elements = false;
  bool may_be_unknown = false;
  bool unbounded = false;
  bool is_array = false;
  bool is_deletable = false;
  Need need = Need::kAny;
  // The length of an output array: the value of another parameter, or else fixed.
  int counted_by = -1;
  int length = 1;
  void (*dispose)(void* output) = nullptr;  // Null if the outputs are not the caller's.
};

enum class Returns { kNothing, kCode, kText, kValue };

struct Entry {
  static constexpr int kMostParameters = 20;

  const char* name;
  Value (*call)(const Value* arguments);
  Returns returns;
  Value neutral;
  void (*dispose)(void* result);  // Null if the result is not the caller's.
  bool needs_handle_checks;
  bool keeps_user;  // For good, if it succeeds.
  bool may_refuse;  // It wraps an op, and its samples may not suit that op.
  Parameter parameters[kMostParameters];
};

std::span<const Entry> Entries();

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_C_API_MISUSE_ENTRY_H_
