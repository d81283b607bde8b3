// Running any op by name, and attributes.

#ifndef UNIGRAD_CPP_OP_H_
#define UNIGRAD_CPP_OP_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "unigrad/cpp/operand.h"

namespace unigrad {

// Reads the attributes of a node, or of a custom op as it runs. Those of a node keep it alive;
// those of a custom op are lent until its lambda returns.
class Attrs {
 public:
  explicit Attrs(const UG_Op* op, std::shared_ptr<const UG_Node> owner = nullptr)
      : op_(op), owner_(std::move(owner)) {}

  bool Bool(const std::string& name) const {
    return detail::Call(UG_GetAttrBool, op_, name.c_str()) != 0;
  }
  int64_t Int(const std::string& name) const {
    return detail::Call(UG_GetAttrInt, op_, name.c_str());
  }
  double Float(const std::string& name) const {
    return detail::Call(UG_GetAttrFloat, op_, name.c_str());
  }
  std::string String(const std::string& name) const {
    return detail::Call(UG_GetAttrString, op_, name.c_str());
  }
  DType Type(const std::string& name) const {
    return static_cast<DType>(detail::Call(UG_GetAttrType, op_, name.c_str()));
  }
  std::vector<int64_t> IntList(const std::string& name) const {
    const int64_t* values = nullptr;
    const int32_t count = detail::Call(UG_GetAttrIntList, op_, name.c_str(), &values);
    return {values, values + count};
  }

 private:
  const UG_Op* op_;
  std::shared_ptr<const UG_Node> owner_;
};

namespace detail {

// Passes a value to the one of six C functions that takes its kind.
template <auto kBool, auto kInt, auto kFloat, auto kString, auto kType, auto kList, typename Handle,
          typename T>
void PassAttr(Handle* handle, const std::string& name, const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    Call(kBool, handle, name.c_str(), value);
  } else if constexpr (std::is_integral_v<T>) {
    Call(kInt, handle, name.c_str(), static_cast<int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    Call(kFloat, handle, name.c_str(), static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, DType>) {
    Call(kType, handle, name.c_str(), static_cast<UG_DataType>(value));
  } else if constexpr (std::is_convertible_v<T, Ints>) {
    Call(kList, handle, name.c_str(), Ints(value).data(), Count(Ints(value)));
  } else {
    Call(kString, handle, name.c_str(), std::string(value).c_str());
  }
}

}  // namespace detail

// An op with attribute values. It reaches custom ops, those of plug-ins, and the inputs and
// attributes that a function of ops.h fixes.
class Op {
 public:
  explicit Op(const std::string& type) : handle_(detail::Make(UG_NewOp, type.c_str())) {}

  // `value` is a bool, integer, float, string, DType or list of integers. Attributes such as T and
  // N are inferred from the inputs.
  template <typename T = Ints>
  Op& Set(const std::string& name, const T& value) {
    detail::PassAttr<UG_SetAttrBool, UG_SetAttrInt, UG_SetAttrFloat, UG_SetAttrString,
                     UG_SetAttrType, UG_SetAttrIntList>(handle_.get(), name, value);
    return *this;
  }

  // Names the node that a trace makes of it.
  Op& SetName(const std::string& name) {
    detail::Call(UG_SetOpName, handle_.get(), name.c_str());
    return *this;
  }

  // Runs it in the current context, and returns its outputs.
  std::vector<Tensor> operator()(Span<Tensor> inputs) const {
    const int32_t count = detail::Call(UG_OpNumOutputs, handle_.get(), detail::Count(inputs));
    return detail::Outputs(static_cast<size_t>(count), [&](UG_Tensor** outputs) {
      detail::Call(UG_Execute, CurrentContext(), handle_.get(), detail::Handles(inputs).data(),
                   detail::Count(inputs), outputs, count);
    });
  }

 private:
  detail::Owned<UG_Op> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_OP_H_
