// What the wrappers in ops.h are made of.

#ifndef UNIGRAD_CPP_OPERAND_H_
#define UNIGRAD_CPP_OPERAND_H_

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "unigrad/cpp/tensor.h"

namespace unigrad {

// A parameter that may be a tensor or a number. A number takes the dtype of the tensor beside it,
// and is an error if an integer dtype cannot hold it exactly.
class Operand {
 public:
  Operand(const Tensor& tensor) : tensor_(&tensor), dtype_(tensor.dtype()) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Operand(T number) : real_(static_cast<double>(number)) {
    if constexpr (std::is_floating_point_v<T>) {
      dtype_ = sizeof(T) == 4 ? DType::kFloat32 : DType::kFloat64;
    } else {
      integer_ = static_cast<int64_t>(number);
      is_int64_ = (integer_ < 0) == (real_ < 0);
      is_uint64_ = real_ >= 0;
      dtype_ = std::is_same_v<T, bool> ? DType::kBool
               : sizeof(T) <= 4        ? DType::kInt32
                                       : DType::kInt64;
    }
  }

  bool is_tensor() const { return tensor_ != nullptr; }
  DType dtype() const { return dtype_; }

  // A tensor stays as it is.
  Tensor As(DType dtype) const {
    if (tensor_ != nullptr) return *tensor_;
    if (is_uint64_ && dtype == DType::kUint64) return Scalar(static_cast<uint64_t>(integer_));
    return is_int64_ && dtype == DType::kInt64 ? Scalar(integer_) : Scalar(real_, dtype);
  }

 private:
  const Tensor* tensor_ = nullptr;
  DType dtype_;
  double real_ = 0;
  int64_t integer_ = 0;
  // A double does not hold every one of those.
  bool is_int64_ = false;
  bool is_uint64_ = false;
};

namespace detail {

// That of the first tensor; among numbers, that of the first float, or else of the first.
inline DType CommonDType(std::initializer_list<Operand> operands) {
  for (const Operand& operand : operands) {
    if (operand.is_tensor() && operand.dtype() != DType{}) return operand.dtype();
  }
  for (const Operand& operand : operands) {
    if (operand.dtype() == DType::kFloat32 || operand.dtype() == DType::kFloat64)
      return operand.dtype();
  }
  // Beside a tensor that is not defined any dtype will do: the op refuses that tensor by name.
  return operands.begin()->is_tensor() ? DType::kFloat64 : operands.begin()->dtype();
}

inline std::vector<int64_t> Unpair(Span<std::pair<int64_t, int64_t>> pairs) {
  std::vector<int64_t> numbers;
  for (const auto& [first, second] : pairs) numbers.insert(numbers.end(), {first, second});
  return numbers;
}

template <typename CFunction, typename... Arguments>
std::vector<Tensor> RunForList(int64_t asked, CFunction function, Arguments... arguments) {
  // The library refuses a number that is absurd, which therefore must not be allocated first.
  const auto count =
      static_cast<int32_t>(std::clamp<int64_t>(asked, 0, UG_GetLimit(UG_LIMIT_OUTPUTS)));
  return Outputs(static_cast<size_t>(count), [&](UG_Tensor** outputs) {
    Call(function, CurrentContext(), arguments..., outputs, count);
  });
}

template <size_t N, typename CFunction, typename... Arguments>
std::array<Tensor, N> RunForArray(CFunction function, Arguments... arguments) {
  UG_Tensor* outputs[N];
  Call(function, CurrentContext(), arguments..., outputs);
  std::array<Tensor, N> tensors;
  for (size_t i = 0; i < N; ++i) tensors[i] = Tensor::Take(outputs[i]);
  return tensors;
}

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_OPERAND_H_
