// What the typed wrappers in ops.cc are made of: each only describes its C arguments, and one of
// the functions here checks them and runs the op.

#ifndef UNIGRAD_C_API_WRAPPER_H_
#define UNIGRAD_C_API_WRAPPER_H_

#include <initializer_list>

#include "core/context/registry.h"
#include "unigrad/types.h"

namespace ug::c {

// The C argument for one declared input. Integers become a literal tensor.
struct InputArgument {
  enum class Form { kTensor, kList, kInteger, kArray, kPairs };

  Form form;
  const char* name;
  const void* pointer;
  int64_t number;  // The count, or for kInteger the value.
};

inline InputArgument One(const char* name, UG_Tensor* tensor) {
  return {InputArgument::Form::kTensor, name, tensor, 1};
}
inline InputArgument List(const char* name, UG_Tensor* const* tensors, int32_t count) {
  return {InputArgument::Form::kList, name, tensors, count};
}
inline InputArgument Integer(const char* name, int64_t value) {
  return {InputArgument::Form::kInteger, name, nullptr, value};
}
inline InputArgument Array(const char* name, const int64_t* values, int32_t count) {
  return {InputArgument::Form::kArray, name, values, count};
}
inline InputArgument Pairs(const char* name, const int64_t* values, int32_t count) {
  return {InputArgument::Form::kPairs, name, values, count};
}

// The C argument for an attribute. The record's kind says which fields hold it.
struct Setting {
  Setting(Name attribute, int32_t value) : name(attribute), integer(value) {}
  Setting(Name attribute, int64_t value) : name(attribute), integer(value) {}
  Setting(Name attribute, double value) : name(attribute), real(value) {}
  Setting(Name attribute, const char* text) : name(attribute), pointer(text) {}
  Setting(Name attribute, const int64_t* values, int32_t count)
      : name(attribute), integer(count), pointer(values) {}

  Name name;
  int64_t integer = 0;
  double real = 0;
  const void* pointer = nullptr;
};

struct WrappedOp {
  const OpDef& (*def)();  // Called under the guard, since the first call builds the registry.
  std::initializer_list<InputArgument> operands;  // In the record's order.
  std::initializer_list<Setting> settings;
};

// Returns output number `output`.
UG_Tensor* RunForOne(UG_Context* ctx, const WrappedOp& op, int output, UG_Status* status) noexcept;
// The op must have exactly `count` outputs.
UG_Code RunForAll(UG_Context* ctx, const WrappedOp& op, UG_Tensor** outputs, int32_t count,
                  UG_Status* status) noexcept;

}  // namespace ug::c

#endif  // UNIGRAD_C_API_WRAPPER_H_
