// Initial weights, of a float dtype. The same arguments always give the same numbers, so give each
// weight a seed of its own.

#ifndef UNIGRAD_CPP_INITIALIZERS_H_
#define UNIGRAD_CPP_INITIALIZERS_H_

#include "unigrad/cpp/tensor.h"

namespace unigrad {

namespace detail {

template <typename CFunction, typename... Arguments>
Tensor Draw(CFunction function, DType dtype, Ints shape, Arguments... arguments) {
  return Run(function, static_cast<UG_DataType>(dtype), shape.data(), Count(shape), arguments...);
}

}  // namespace detail

inline Tensor Uniform(Ints shape, double low, double high, int64_t seed,
                      DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitUniform, dtype, shape, low, high, seed);
}
inline Tensor Normal(Ints shape, double mean, double stddev, int64_t seed,
                     DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitNormal, dtype, shape, mean, stddev, seed);
}

// The rest have mean 0, and are for shapes [..., inputs, outputs].

// Variance 2 / (fan_in + fan_out), which suits Tanh and linear layers.
inline Tensor GlorotUniform(Ints shape, int64_t seed, DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitGlorotUniform, dtype, shape, seed);
}
inline Tensor GlorotNormal(Ints shape, int64_t seed, DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitGlorotNormal, dtype, shape, seed);
}

// Variance 2 / fan_in, which suits Relu.
inline Tensor HeUniform(Ints shape, int64_t seed, DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitHeUniform, dtype, shape, seed);
}
inline Tensor HeNormal(Ints shape, int64_t seed, DType dtype = DType::kFloat32) {
  return detail::Draw(UG_InitHeNormal, dtype, shape, seed);
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_INITIALIZERS_H_
