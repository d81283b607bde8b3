// Loops and branches that work alike eagerly and traced, with gradients of any order. A lambda is
// not kept, so it may capture by reference.

#ifndef UNIGRAD_CPP_CONTROL_FLOW_H_
#define UNIGRAD_CPP_CONTROL_FLOW_H_

#include <tuple>
#include <utility>
#include <vector>

#include "unigrad/cpp/callback.h"

namespace unigrad {

struct LoopOptions {
  // The loop ends, without an error, after this many trips; -1 sets no limit.
  int64_t max_trips = -1;
  // For its gradient the loop keeps its variables only every so many trips, and recomputes the
  // rest. Memory is least near the square root of the trip count. 0 keeps all.
  int64_t checkpoint_interval = 0;
};

namespace detail {

inline Owned<UG_LoopOptions> ToC(const LoopOptions& options) {
  auto handle = Make(UG_NewLoopOptions);
  Call(UG_SetMaxTrips, handle.get(), options.max_trips);
  Call(UG_SetCheckpointInterval, handle.get(), options.checkpoint_interval);
  return handle;
}

}  // namespace detail

// while (condition(variables...)) variables = body(variables...);
//
// Each variable is a tree. `condition` returns a bool scalar. `body` returns the variable, or a
// tuple if there are several, and so does the loop. Structure and dtypes stay; shapes may change.
template <typename Condition, typename Body, typename... Variables>
auto While(const LoopOptions& options, Condition&& condition, Body&& body,
           const Variables&... variables) {
  using State = std::tuple<Variables...>;
  const detail::Flat start = detail::Flat::Of(std::tie(variables...));
  const auto unpack = [&](Span<Tensor> tensors) {
    return detail::Builder::Build<State>(start.layout, tensors);
  };
  const auto test = [&](const std::vector<Tensor>& inputs) {
    return detail::Flat::Of<Tensor>(std::apply(condition, unpack(inputs)));
  };
  const auto trip = [&](const std::vector<Tensor>& inputs) {
    return detail::Flat::Of(detail::Flat::Of(std::apply(body, unpack(inputs)))
                                .Expect(start.layout, "While: the body's result"));
  };
  State end = unpack(detail::Outputs(start.layout.size, [&](UG_Tensor** outputs) {
    detail::Call(UG_While, CurrentContext(), detail::Lend("condition", test).get(),
                 detail::Lend("body", trip).get(), detail::Handles(start.tensors).data(),
                 detail::Count(start.tensors), outputs, detail::ToC(options).get());
  }));
  if constexpr (sizeof...(Variables) == 1) {
    return std::get<0>(std::move(end));
  } else {
    return end;
  }
}

template <typename Condition, typename Body, typename... Variables,
          typename = std::enable_if_t<!std::is_same_v<std::decay_t<Condition>, LoopOptions>>>
auto While(Condition&& condition, Body&& body, const Variables&... variables) {
  return While(LoopOptions(), condition, body, variables...);
}

// condition ? then() : otherwise(), for a bool scalar. Only that branch runs, forward and backward.
// In a trace both are traced, and must agree in structure and dtypes.
template <typename Then, typename Otherwise, typename Y = detail::ResultOf<Then>>
Y If(const Tensor& condition, Then&& then, Otherwise&& otherwise) {
  // Outside a trace, compiling a branch for one run would only cost time.
  if (!IsTracing() && condition.dtype() == DType::kBool && condition.rank() == 0) {
    return TreeMap(detail::Refresh, condition.item<bool>() ? then() : Y(otherwise()));
  }
  detail::CommonLayout y;
  const auto yes = [&](const std::vector<Tensor>&) { return y.Check(detail::Flat::Of<Y>(then())); };
  const auto no = [&](const std::vector<Tensor>&) {
    return y.Check(detail::Flat::Of<Y>(otherwise()));
  };
  const auto results = detail::Make(UG_IfVariadic, CurrentContext(), condition.get(),
                                    detail::Lend("then", yes).get(),
                                    detail::Lend("otherwise", no).get(), nullptr, 0);
  return y.Build<Y>(detail::TensorsOf(results));
}

// Loops over the first axis of `sequences` with [carry, y] = body(carry, slices). Returns the last
// carry, and the ys stacked along a new first axis. All three are trees.
template <typename Body, typename C, typename X,
          typename Y = std::decay_t<std::tuple_element_t<1, detail::ResultOf<Body, C, X>>>>
std::pair<C, Y> Scan(Body&& body, const C& carry, const X& sequences,
                     const LoopOptions& options = {}) {
  using detail::Builder, detail::Flat;
  const Flat c = Flat::Of(carry), x = Flat::Of(sequences);
  detail::CommonLayout y;
  const auto trip = [&](const std::vector<Tensor>& inputs) {
    const auto [next, result] = body(Builder::Build<C>(c.layout, inputs),
                                     Builder::Build<X>(x.layout, inputs, c.layout.size));
    return Flat::Of(std::pair(Flat::Of(next).Expect(c.layout, "Scan: the body's carry"),
                              y.Check(Flat::Of(result)).tensors));
  };
  const std::vector<Tensor> results = detail::TensorsOf(detail::Make(
      UG_ScanVariadic, CurrentContext(), detail::Lend("body", trip).get(),
      detail::Handles(c.tensors).data(), detail::Count(c.tensors),
      detail::Handles(x.tensors).data(), detail::Count(x.tensors), detail::ToC(options).get()));
  return {Builder::Build<C>(c.layout, results), y.Build<Y>(results, c.layout.size)};
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CONTROL_FLOW_H_
