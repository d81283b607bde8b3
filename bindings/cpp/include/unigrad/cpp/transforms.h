// Derivatives and batches of lambdas at a point, which is a tree of float tensors. They nest, and
// inside a Function they are traced with it. A lambda is not kept, so it may capture by reference.

#ifndef UNIGRAD_CPP_TRANSFORMS_H_
#define UNIGRAD_CPP_TRANSFORMS_H_

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "unigrad/cpp/callback.h"
#include "unigrad/cpp/ops.h"
#include "unigrad/cpp/tape.h"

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

// The model for an `f` that maps an X to a like one.
template <typename X, typename F>
auto OntoItself(F& f, const Layout& layout) {
  return [&](const std::vector<Tensor>& inputs) {
    Flat result = Flat::Of(f(Builder::Build<X>(layout, inputs)));
    result.tensors = Flat(result).Expect(layout, "the result");
    return result;
  };
}

// `solver` may be null.
template <typename F, typename X>
X Root(F& f, const X& solution, UG_Function* solver) {
  const Flat x = Flat::Of(solution);
  const auto run = OntoItself<X>(f, x.layout);
  return Builder::Build<X>(x.layout, Outputs(x.tensors.size(), [&](UG_Tensor** outputs) {
                             Call(UG_ImplicitRoot, CurrentContext(), Lend("residual", run).get(),
                                  solver, Handles(x.tensors).data(), Count(x.tensors), outputs);
                           }));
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
// result's followed by its own. It takes one batch of passes, in the cheaper direction.
template <typename F, typename X = std::vector<Tensor>>
X Jacobian(F&& f, const X& x) {
  return detail::PerArgument<X>(UG_NewJacobian, f, detail::Flat::Of(x), {});
}

// The same in a given direction. Forward mode keeps no tape.
template <typename F, typename X = std::vector<Tensor>>
X JacobianForward(F&& f, const X& x) {
  return detail::PerArgument<X>(UG_NewJacobianForward, f, detail::Flat::Of(x), {});
}
template <typename F, typename X = std::vector<Tensor>>
X JacobianReverse(F&& f, const X& x) {
  return detail::PerArgument<X>(UG_NewJacobianReverse, f, detail::Flat::Of(x), {});
}

// The second derivatives at `x` of the sum of what `f` returns, in the shape of `x` twice over.
template <typename F>
Tensor Hessian(F&& f, const Tensor& x) {
  return JacobianForward([&](const Tensor& point) { return Grad(f, point); }, x);
}

// The Hessian at `x` of the sum of what `f` returns, times `vector`.
template <typename F, typename X = std::vector<Tensor>>
X Hvp(F&& f, const X& x, const X& vector) {
  const detail::Flat point = detail::Flat::Of(x);
  return detail::PerArgument<X>(UG_NewHvp, f, point,
                                detail::Flat::Of(vector).Expect(point.layout, "the vector"));
}

// What `f` returns for each example along the first axis of the tensors of `x`, stacked. It runs
// once, on tensors that stand for an example. What all examples share, it captures.
template <typename F, typename X = std::vector<Tensor>, typename Y = detail::ResultOf<F, X>>
Y Vmap(F&& f, const X& x) {
  detail::CommonLayout y;
  const auto run = [&](X&& example) { return y.Check(detail::Flat::Of(f(std::move(example)))); };
  const std::vector<Tensor> results =
      detail::Transformed<X>(UG_NewVmap, run, detail::Flat::Of(x), {});
  return y.Build<Y>(results);
}

// What `f` returns at `x`, and a lambda from a tangent like `x` to one like that, which does not
// run `f` again.
template <typename F, typename X = std::vector<Tensor>, typename Y = detail::ResultOf<F, X>>
auto Linearize(F&& f, const X& x) {
  Tape tape;
  const X point = TreeMap(detail::Refresh, x);
  tape.Watch(point);
  const Y value = f(X(point));
  const auto linear = [map = tape.Linearize(Flatten(value), Flatten(point)), value,
                       layout = detail::Flat::Of(x).layout](const X& tangent) {
    return Unflatten(value, map(detail::Flat::Of(tangent).Expect(layout, "the tangent")));
  };
  return std::pair(value, linear);
}

// `solution`, at which `f` returns a like tree of zeros, with the derivatives that follow from that
// equation. They are by what `f` captures, and factorise its Jacobian J.
template <typename F, typename X = std::vector<Tensor>>
X ImplicitRoot(F&& f, const X& solution) {
  return detail::Root(f, solution, nullptr);
}

// The same with solve(solution, b), which returns the x with Jx = b and is linear in b.
template <typename F, typename X, typename Solve>
X ImplicitRoot(F&& f, const X& solution, Solve&& solve) {
  const detail::Layout layout = detail::Flat::Of(solution).layout;
  const auto run = [&](const std::vector<Tensor>& given) {
    return detail::Flat::Of(solve(detail::Builder::Build<X>(layout, given),
                                  detail::Builder::Build<X>(layout, given, layout.size)));
  };
  return detail::Root(f, solution, detail::Lend("solve", run).get());
}

// Repeats x = f(x) until it settles, as UG_FixedPoint does. The derivatives are by what `f`
// captures.
template <typename F, typename X = std::vector<Tensor>>
X FixedPoint(F&& f, const X& initial, double tolerance = 0, int64_t max_steps = 1000) {
  const detail::Flat x = detail::Flat::Of(initial);
  const auto run = detail::OntoItself<X>(f, x.layout);
  return detail::Builder::Build<X>(
      x.layout, detail::Outputs(x.tensors.size(), [&](UG_Tensor** outputs) {
        detail::Call(UG_FixedPoint, CurrentContext(), detail::Lend("step", run).get(),
                     detail::Handles(x.tensors).data(), detail::Count(x.tensors), outputs,
                     tolerance, max_steps);
      }));
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_TRANSFORMS_H_
