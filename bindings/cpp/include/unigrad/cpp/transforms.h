// Derivatives of lambdas at a point, which is a tree of float tensors. They nest, and inside a
// Function they are traced with it. A lambda is not kept, so it may capture by reference.

#ifndef UNIGRAD_CPP_TRANSFORMS_H_
#define UNIGRAD_CPP_TRANSFORMS_H_

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "unigrad/cpp/callback.h"
#include "unigrad/cpp/ops.h"

namespace unigrad {

namespace detail {

// Transforms `f`, which maps an X to a Flat, by all its arguments. Calls that with `x` and `extra`.
template <typename X, typename F>
std::vector<Tensor> Transformed(decltype(UG_NewJvp)* transform, const F& f, const Flat& x,
                                std::vector<Tensor> extra,
                                const char* implementation_or_null = nullptr) {
  std::vector<int32_t> arguments(x.tensors.size());
  std::iota(arguments.begin(), arguments.end(), 0);
  const auto run = [&](const std::vector<Tensor>& inputs) {
    return f(Builder::Build<X>(x.layout, inputs));
  };
  const auto derivative = Make(transform, Lend("lambda", run, implementation_or_null).get(),
                               arguments.data(), Count(arguments));
  extra.insert(extra.begin(), x.tensors.begin(), x.tensors.end());
  return TensorsOf(CallFunction(derivative.get(), extra));
}

template <typename X, typename F>
X PerArgument(decltype(UG_NewJvp)* transform, F& f, const Flat& x, std::vector<Tensor> extra) {
  static_assert(std::is_same_v<ResultOf<F, X>, Tensor>, "the lambda must return one tensor");
  const auto run = [&](X&& point) { return Flat::Of(f(std::move(point))); };
  return Builder::Build<X>(x.layout, Transformed<X>(transform, run, x, std::move(extra)));
}

// A tensor whose elements have the same sum as those of the tree.
template <typename Tree>
Tensor Total(const Tree& tree) {
  if constexpr (std::is_same_v<Tree, Tensor>) {
    return tree;
  } else {
    Tensor total = Scalar(0.0);
    for (const Tensor& part : Flatten(tree)) total = AddV2(total, Sum(Cast(part, DType::kFloat64)));
    return total;
  }
}

}  // namespace detail

// What `f` returns at `x`, and the gradient of its sum. It may return a pair or tuple, of which the
// first member is the one that is differentiated.
template <typename F, typename X = std::vector<Tensor>>
std::pair<detail::ResultOf<F, X>, X> ValueAndGrad(F&& f, const X& x) {
  const detail::Flat point = detail::Flat::Of(x);
  if (point.tensors.empty()) return {f(X(x)), x};
  std::optional<detail::ResultOf<F, X>> value;
  const auto run = [&](X&& argument) {
    value.emplace(f(std::move(argument)));
    if constexpr (std::is_same_v<detail::ResultOf<F, X>, Tensor>) {
      return detail::Flat::Of(*value);
    } else {
      return detail::Flat::Of(detail::Total(std::get<0>(*value)));
    }
  };
  // Op by op in the current context, where the value stays valid and outer tapes have seen it.
  const std::vector<Tensor> gradients =
      detail::Transformed<X>(UG_NewGradientFunction, run, point, {}, "eager");
  return {std::move(value).value(), detail::Builder::Build<X>(point.layout, gradients)};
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
  detail::CommonLayout y;
  const auto run = [&](X&& argument) { return y.Check(detail::Flat::Of(f(std::move(argument)))); };
  const std::vector<Tensor> results = detail::Transformed<X>(UG_NewJvp, run, point, extra);
  return {y.Build<Y>(results), y.Build<Y>(results, results.size() / 2)};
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
