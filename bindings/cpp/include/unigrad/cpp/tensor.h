// Making tensors and reading them.

#ifndef UNIGRAD_CPP_TENSOR_H_
#define UNIGRAD_CPP_TENSOR_H_

#include <string>
#include <utility>
#include <vector>

#include "unigrad/cpp/context.h"
#include "unigrad/cpp/dtype.h"
#include "unigrad/cpp/span.h"

namespace unigrad {

// An immutable, dense, row-major array; or inside a trace, a stand-in for one. A copy is another
// reference to the same tensor. Threads may share it.
class [[nodiscard]] Tensor {
 public:
  // No tensor, as for an absent gradient.
  Tensor() = default;
  Tensor(const Tensor& other) noexcept : handle_(UG_RetainTensor(other.handle_)) {}
  Tensor(Tensor&& other) noexcept : handle_(other.release()) {}
  Tensor& operator=(Tensor other) & noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Tensor() { UG_ReleaseTensor(handle_); }

  // From a C handle: by taking over the caller's reference, or by adding one.
  static Tensor Take(UG_Tensor* handle) noexcept {
    Tensor tensor;
    tensor.handle_ = handle;
    return tensor;
  }
  static Tensor Retain(UG_Tensor* handle) noexcept { return Take(UG_RetainTensor(handle)); }
  UG_Tensor* get() const noexcept { return handle_; }
  UG_Tensor* release() noexcept { return std::exchange(handle_, nullptr); }

  bool defined() const noexcept { return handle_ != nullptr; }
  // Whether it stands for a value in a trace, and so has no elements to read.
  bool traced() const noexcept { return UG_TensorIsTraced(handle_) != 0; }
  DType dtype() const noexcept { return static_cast<DType>(UG_TensorType(handle_)); }
  // The device that holds the elements: "/cpu:0" for the host. Empty if it has none.
  std::string device() const {
    const char* name = UG_TensorDevice(handle_);
    return name != nullptr ? name : "";
  }

  // A rank or size is -1 where a trace does not know it. A negative axis counts from the last.
  int rank() const noexcept { return UG_TensorRank(handle_); }
  int64_t size() const noexcept { return UG_TensorSize(handle_); }
  std::vector<int64_t> shape() const {
    const int64_t* dims = UG_TensorDims(handle_);
    return {dims, dims + (rank() > 0 ? rank() : 0)};
  }
  int64_t dim(int axis) const {
    if (rank() >= 0 && (axis < -rank() || axis >= rank())) {
      detail::Refuse("a tensor of rank " + std::to_string(rank()) + " has no axis " +
                     std::to_string(axis));
    }
    return UG_TensorDim(handle_, axis < 0 ? axis + rank() : axis);
  }

  // Borrows the elements, which must be of type T, for as long as the tensor lives.
  template <typename T>
  Span<T> elements() const& {
    const void* data = detail::Call(UG_TensorData, handle_);
    if (dtype() != DTypeOf<T>()) {
      detail::Refuse(std::string("the tensor is ") + DTypeName(dtype()) + ", not " +
                     DTypeName(DTypeOf<T>()));
    }
    return Span<T>(static_cast<const T*>(data), static_cast<size_t>(size()));
  }
  template <typename T>
  void elements() const&& = delete;  // They would be gone at the end of the statement.

  // Copies the elements, which must be of type T.
  template <typename T>
  std::vector<T> ToVector() const {
    const Span<T> all = elements<T>();
    return std::vector<T>(all.begin(), all.end());
  }

  // The only element. For a T other than a float, it must be of type T.
  template <typename T = double>
  T item() const {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(detail::Call(UG_ReadScalar, handle_));
    } else {
      if (size() != 1) detail::Call(UG_ReadScalar, handle_);  // For its error.
      return elements<T>()[0];
    }
  }

  // The slice along the first axis at `index`, without that axis. -1 is the last.
  Tensor operator[](int64_t index) const {
    const int64_t end = index < INT64_MAX ? index + 1 : index, stride = 1;
    return Take(detail::Call(UG_StridedSlice, CurrentContext(), handle_, &index, 1, &end, 1,
                             &stride, 1, 0, 0, 0, 0, /*shrink_axis_mask=*/1));
  }

  // Such as "float32[2] [1, 2.5]". Of a large tensor it shows the ends of each axis.
  std::string ToString() const {
    return defined() ? detail::Text(detail::Make(UG_TensorToString, handle_)) : "no tensor";
  }

 private:
  UG_Tensor* handle_ = nullptr;
};

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Tensor& tensor) {
  return out << tensor.ToString();
}

namespace detail {

// Calls a C function that takes the current context first and returns a tensor.
template <typename CFunction, typename... Arguments>
Tensor Run(CFunction function, Arguments... arguments) {
  return Tensor::Take(Call(function, CurrentContext(), arguments...));
}

inline std::vector<UG_Tensor*> Handles(Span<Tensor> tensors) {
  std::vector<UG_Tensor*> handles(tensors.size());
  for (size_t i = 0; i < handles.size(); ++i) handles[i] = tensors[i].get();
  return handles;
}

// Lends `fill` an array of `count` outputs, and takes the tensors that it leaves there.
template <typename Fill>
std::vector<Tensor> Outputs(size_t count, Fill fill) {
  std::vector<Tensor> tensors(count);
  std::vector<UG_Tensor*> handles(count);
  fill(handles.data());
  for (size_t i = 0; i < count; ++i) tensors[i] = Tensor::Take(handles[i]);
  return tensors;
}

template <typename Container>
using ElementOf = std::decay_t<decltype(*std::data(std::declval<Container&>()))>;

}  // namespace detail

// Copies the elements of a contiguous container, which must be as many as `shape` has.
template <typename Container, typename T = detail::ElementOf<Container>>
Tensor Constant(const Container& elements, Ints shape) {
  return detail::Run(UG_NewTensor, static_cast<UG_DataType>(DTypeOf<T>()), shape.data(),
                     detail::Count(shape), std::data(elements), std::size(elements) * sizeof(T));
}
template <typename T>
Tensor Constant(std::initializer_list<T> elements, Ints shape) {
  return Constant(Span<T>(elements), shape);
}

// The same for a vector.
template <typename Container, typename = detail::ElementOf<Container>>
Tensor Constant(const Container& elements) {
  return Constant(elements, {static_cast<int64_t>(std::size(elements))});
}
template <typename T>
Tensor Constant(std::initializer_list<T> elements) {
  return Constant(Span<T>(elements));
}

// A tensor of rank 0, of the dtype of T or of the one given, which must hold `value` exactly unless
// it is a float.
template <typename T>
Tensor Scalar(T value) {
  return Constant(Span<T>(&value, 1), {});
}
inline Tensor Scalar(double value, DType dtype) {
  return detail::Run(UG_NewScalar, static_cast<UG_DataType>(dtype), value);
}

inline Tensor Full(Ints shape, double value, DType dtype = DType::kFloat32) {
  return detail::Run(UG_Fill, shape.data(), detail::Count(shape), Scalar(value, dtype).get());
}
inline Tensor Zeros(Ints shape, DType dtype = DType::kFloat32) { return Full(shape, 0, dtype); }
inline Tensor Ones(Ints shape, DType dtype = DType::kFloat32) { return Full(shape, 1, dtype); }

// A tensor over `elements`, which are not copied and must stay unchanged while `owner` lives. That
// is any value, such as a smart pointer; it is destroyed, on any thread, after their last use.
template <typename T, typename Owner>
Tensor Adopt(Span<T> elements, Ints shape, Owner owner) {
  return detail::Run(UG_AdoptTensor, static_cast<UG_DataType>(DTypeOf<T>()), shape.data(),
                     detail::Count(shape), elements.data(), elements.size() * sizeof(T),
                     new Owner(std::move(owner)), detail::Destroy<Owner>);
}
template <typename T>
Tensor Adopt(std::vector<T>&& elements, Ints shape) {
  const Span<T> view(elements);  // A vector's elements stay where they are when it is moved.
  return Adopt(view, shape, std::move(elements));
}

// Shares the elements, read-only. Whoever ends up with the result calls its deleter.
inline DLManagedTensorVersioned* ToDLPack(const Tensor& tensor) {
  return detail::Call(UG_TensorToDLPack, tensor.get());
}
// Takes over a DLPack tensor in CPU memory. Its deleter is called once, on failure too.
inline Tensor FromDLPack(DLManagedTensorVersioned* managed) {
  return detail::Run(UG_TensorFromDLPack, managed);
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_TENSOR_H_
