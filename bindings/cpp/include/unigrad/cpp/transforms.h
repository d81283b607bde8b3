// Derivatives of lambdas at a point, which is a tree of float tensors. They nest, and inside a
// Function they are traced with it. A lambda is not kept, so it may capture by reference.

#ifndef UNIGRAD_CPP_TRANSFORMS_H_
#define UNIGRAD_CPP_TRANSFORMS_H_

#include <numeric>
#include <utility>
#include <vector>

#include "unigrad/cpp/callback.h"
#include "unigrad/cpp/tape.h"

namespace unigrad {

namespace detail {

// Transforms `f` by all its arguments, and calls the result with `x` and `extra`.
template <typename X, typename F>
std::vector<Tensor> Transformed(decltype(UG_NewJvp)* transform, F& f, const Flat& x,
                                std::vector<Tensor> extra, const Layout& y) {
  std::vector<int32_t> arguments(x.tensors.size());
  std::iota(arguments.begin(), arguments.end(), 0);
  const auto derivative =
      Make(transform, Lend<X>("lambda", f, x.layout, y).get(), arguments.data(), Count(arguments));
  extra.insert(extra.begin(), x.tensors.begin(), x.tensors.end());
  return CallFunction(derivative.get(), extra);
}

template <typename X, typename F>
X PerArgument(decltype(UG_NewJvp)* transform, F& f, const Flat& x, std::vector<Tensor> extra) {
  static_assert(std::is_same_v<ResultOf<F, X>, Tensor>, "the lambda must return one tensor");
  return Builder::Build<X>(x.layout,
                           Transformed<X>(transform, f, x, std::move(extra), Guess<Tensor>()));
}

}  // namespace detail

// What `f` returns at `x`, and the gradient of its sum. It may return a pair or tuple, of which the
// first member is the one that is differentiated.
template <typename F, typename X = std::vector<Tensor>>
std::pair<detail::ResultOf<F, X>, X> ValueAndGrad(F&& f, const X& x) {
  for (const Tensor& tensor : Flatten(x)) {
    if (tensor.dtype() == DType::kFloat32 || tensor.dtype() == DType::kFloat64) continue;
    detail::Refuse(std::string("Grad: an argument is ") + DTypeName(tensor.dtype()) +
                   ", not a float");
  }
  const X point = TreeMap(detail::Refresh, x);
  Tape tape;
  tape.Watch(point);
  auto value = f(X(point));
  if constexpr (std::is_same_v<decltype(value), Tensor>) {
    return {value, tape.Gradient(value, point)};
  } else {
    X gradient = tape.Gradient(std::get<0>(value), point);
    return {std::move(value), std::move(gradient)};
  }
}

template <typename F, typename X = std::vector<Tensor>>
X Grad(F&& f, const X& x) {
  return ValueAndGrad(f, x).second;
}

// What `f` returns at `x`, and its derivative along `tangent`: the Jacobian-vector product.
template <typename F, typename X = std::vector<Tensor>, typename Y = detail::ResultOf<F, X>>
std::pair<Y, Y> Jvp(F&& f, const X& x, const X& tangent) {
  const detail::Flat point = detail::Flat::Of(x);
  const std::vector<Tensor> extra = detail::Flat::Of(tangent).Expect(point.layout, "the tangent");
  return detail::Learn(detail::Guess<Y>(), [&](const detail::Layout& y) {
    const std::vector<Tensor> results = detail::Transformed<X>(UG_NewJvp, f, point, extra, y);
    return std::pair(detail::Builder::Build<Y>(y, results),
                     detail::Builder::Build<Y>(y, results, y.size));
  });
}

// For each tensor of `x`, the derivative of the tensor that `f` returns, whose shape is the
// result's followed by its own. It costs one backward pass for each element of the result.
template <typename F, typename X = std::vector<Tensor>>
X Jacobian(F&& f, const X& x) {
  return detail::PerArgument<X>(UG_NewJacobian, f, detail::Flat::Of(x), {});
}

// The second derivatives at `x` of the sum of what `f` returns, in the shape of `x` twice over.
template <typename F>
Tensor Hessian(F&& f, const Tensor& x) {
  return Jacobian([&](const Tensor& point) { return Grad(f, point); }, x);
}

// The Hessian at `x` of the sum of what `f` returns, times `vector`.
template <typename F, typename X = std::vector<Tensor>>
X Hvp(F&& f, const X& x, const X& vector) {
  const detail::Flat point = detail::Flat::Of(x);
  return detail::PerArgument<X>(UG_NewHvp, f, point,
                                detail::Flat::Of(vector).Expect(point.layout, "the vector"));
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_TRANSFORMS_H_
