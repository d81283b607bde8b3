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
  const auto test = detail::NewFunction("condition", 1, [&](const std::vector<Tensor>& inputs) {
    return std::vector<Tensor>{std::apply(condition, unpack(inputs))};
  });
  const auto trip =
      detail::NewFunction("body", start.layout.size, [&](const std::vector<Tensor>& inputs) {
        return detail::Flat::Of(std::apply(body, unpack(inputs)))
            .Expect(start.layout, "While: the body's result");
      });
  State end = unpack(detail::Outputs(start.layout.size, [&](UG_Tensor** outputs) {
    detail::Call(UG_While, CurrentContext(), test.get(), trip.get(),
                 detail::Handles(start.tensors).data(), detail::Count(start.tensors), outputs,
                 detail::ToC(options).get());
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
  return detail::Learn(detail::Guess<Y>(), [&](const detail::Layout& y) {
    const auto branch = [&](const char* name, auto& run) {
      return detail::NewFunction(name, y.size, [&](const std::vector<Tensor>&) {
        return detail::Returned(detail::Flat::Of<Y>(run()), y);
      });
    };
    return detail::Builder::Build<Y>(y, detail::Outputs(y.size, [&](UG_Tensor** outputs) {
                                       detail::Call(UG_If, CurrentContext(), condition.get(),
                                                    branch("then", then).get(),
                                                    branch("otherwise", otherwise).get(), nullptr,
                                                    0, outputs, static_cast<int32_t>(y.size));
                                     }));
  });
}

// Loops over the first axis of `sequences` with [carry, y] = body(carry, slices). Returns the last
// carry, and the ys stacked along a new first axis. All three are trees.
template <typename Body, typename C, typename X,
          typename Y = std::decay_t<std::tuple_element_t<1, detail::ResultOf<Body, C, X>>>>
std::pair<C, Y> Scan(Body&& body, const C& carry, const X& sequences,
                     const LoopOptions& options = {}) {
  using detail::Builder, detail::Flat;
  const Flat c = Flat::Of(carry), x = Flat::Of(sequences);
  return detail::Learn(detail::Guess<Y>(), [&](const detail::Layout& y) {
    const size_t count = c.layout.size + y.size;
    const auto trip = detail::NewFunction("body", count, [&](const std::vector<Tensor>& inputs) {
      const auto [next, result] = body(Builder::Build<C>(c.layout, inputs),
                                       Builder::Build<X>(x.layout, inputs, c.layout.size));
      std::vector<Tensor> tensors = Flat::Of(next).Expect(c.layout, "Scan: the body's carry");
      for (Tensor& tensor : detail::Returned(Flat::Of(result), y))
        tensors.push_back(std::move(tensor));
      return tensors;
    });
    const std::vector<Tensor> results = detail::Outputs(count, [&](UG_Tensor** outputs) {
      detail::Call(UG_Scan, CurrentContext(), trip.get(), detail::Handles(c.tensors).data(),
                   detail::Count(c.tensors), detail::Handles(x.tensors).data(),
                   detail::Count(x.tensors), outputs, static_cast<int32_t>(count),
                   detail::ToC(options).get());
    });
    return std::pair(Builder::Build<C>(c.layout, results),
                     Builder::Build<Y>(y, results, c.layout.size));
  });
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CONTROL_FLOW_H_
