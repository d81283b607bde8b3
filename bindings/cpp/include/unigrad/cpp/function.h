// Functions: lambdas that are traced and compiled.

#ifndef UNIGRAD_CPP_FUNCTION_H_
#define UNIGRAD_CPP_FUNCTION_H_

#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>

#include "unigrad/cpp/callback.h"
#include "unigrad/cpp/graph_def.h"

namespace unigrad {

namespace detail {

// The layout of a function's inputs as a key for UG_WithKey: the number of lengths, the lengths,
// and each name after its size. It is empty if the type alone tells the layout.
inline std::string KeyOf(const Layout& layout) {
  std::string key;
  const auto put = [&](size_t number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  if (!layout.lengths.empty()) put(layout.lengths.size());
  for (const size_t length : layout.lengths) put(length);
  for (const std::string& name : layout.keys) {
    put(name.size());
    key += name;
  }
  return key;
}

inline Layout LayoutOf(std::string_view key, size_t num_tensors) {
  const auto take = [&] {
    size_t number = 0;
    std::memcpy(&number, key.data(), sizeof number);
    key.remove_prefix(sizeof number);
    return number;
  };
  Layout layout{num_tensors, std::vector<size_t>(key.empty() ? 0 : take()), {}};
  for (size_t& length : layout.lengths) length = take();
  while (!key.empty()) {
    const size_t size = take();
    layout.keys.emplace_back(key.substr(0, size));
    key.remove_prefix(size);
  }
  return layout;
}

// A function with a custom gradient, from a `forward` that maps a tuple of Inputs to a pair: the
// result, and a lambda from the inputs, that result and its upstream gradient to the gradients.
template <typename Inputs, typename Result, typename Forward>
Owned<UG_Function> NewCustomGradient(const std::string& name, Forward forward) {
  const auto model = [forward = std::move(forward)](std::string_view key,
                                                    const std::vector<Tensor>& inputs) {
    const Layout x = LayoutOf(key, inputs.size());
    auto pair = forward(Builder::Build<Inputs>(x, inputs));
    Reply reply{Flat::Of<Result>(pair.first), nullptr};
    reply.backward = [x, y = reply.outputs.layout,
                      rule = std::move(pair.second)](const std::vector<Tensor>& given) {
      return Flat::Of(rule(Builder::Build<Inputs>(x, given),
                           Builder::Build<Result>(y, given, x.size),
                           Builder::Build<Result>(y, given, x.size + y.size)))
          .Expect(x, "the gradient");
    };
    return reply;
  };
  return NewFunction(UG_NewCustomGradientFunction, name, model);
}

}  // namespace detail

template <typename Signature>
class Function;

// A function of trees, traced at its first call with each signature (structure, dtypes and shapes,
// never values) and then run as a compiled graph; or op by op, if SetTracingImplementation says so
// when it is made.
//
// What the lambda captures is read when it is traced. A captured tensor is a hidden input, so a
// tape that watches it differentiates through the call. Copies share their traces, and so may
// threads.
template <typename Result, typename... Arguments>
class Function<Result(Arguments...)> {
 public:
  using Model = std::function<Result(Arguments...)>;

  Function(const std::string& name, Model model) {
    const auto shared = std::make_shared<const Model>(std::move(model));
    const auto run = [shared](std::string_view key, const std::vector<Tensor>& inputs) {
      const Layout x = detail::LayoutOf(key, inputs.size());
      return detail::Reply{Flat::Of(std::apply(*shared, Builder::Build<Inputs>(x, inputs))),
                           nullptr};
    };
    handle_ = detail::Share(detail::NewFunction(UG_NewVariadicFunction, name, run));
    if (UG_GetTracingImplementation() == std::string("eager")) op_by_op_ = shared;
  }
  explicit Function(Model model) : Function("function", std::move(model)) {}

  // A function with a custom gradient: backward(arguments..., result, upstream gradient) returns a
  // gradient like the argument, or a tuple of them, with Tensor() where there is none. Higher
  // derivatives are those of `backward`.
  template <typename Backward>
  Function(const std::string& name, Model model, Backward backward)
      : Function(detail::NewCustomGradient<Inputs, Result>(
            name, [model = std::move(model),
                   shared = std::make_shared<const Backward>(std::move(backward))](Inputs point) {
              const auto rule = [shared](Inputs inputs, Result result, Result upstream) {
                auto rest = std::make_tuple(std::move(result), std::move(upstream));
                return std::apply(*shared, std::tuple_cat(std::move(inputs), std::move(rest)));
              };
              return std::pair(std::apply(model, std::move(point)), rule);
            })) {}

  // Takes over a C function, as a function from a vector of tensors to another.
  explicit Function(detail::Owned<UG_Function> handle)
      : handle_(detail::Share(std::move(handle))) {}

  // Runs the function in the current context.
  Result operator()(const std::decay_t<Arguments>&... arguments) const {
    if (op_by_op_)
      return TreeMap(detail::Refresh, (*op_by_op_)(TreeMap(detail::Refresh, arguments)...));
    const Flat inputs = Flat::Of(std::tie(arguments...));
    return TreeOf(detail::CallFunction(For(inputs).get(), inputs.tensors));
  }

  // The same, but the results may reuse the memory of arguments that are moved in, where no other
  // copy of a tensor is left.
  Result CallTaking(std::decay_t<Arguments>... arguments) const {
    if (op_by_op_) return (*this)(arguments...);
    Flat inputs = Flat::Of(Inputs(std::move(arguments)...));
    const auto function = For(inputs);
    return TreeOf(detail::CallFunctionTaking(function.get(), std::move(inputs.tensors)));
  }

  // The function as a TensorFlow graph from "input_0", ... to "output_0", ..., in the order of
  // Flatten. Only the dtypes and shapes of `arguments` count; a Graph's parameters may lack sizes.
  GraphDef Export(const std::decay_t<Arguments>&... arguments,
                  Format format = Format::kBinary) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    return {format, UG_ExportFunction, For(inputs).get(), detail::Handles(inputs.tensors).data(),
            detail::Count(inputs.tensors)};
  }

  // The function as the text of a StableHLO module, whose @main takes and returns tensors in the
  // order of Flatten. Only the dtypes and shapes of `arguments` count. This needs no plug-in.
  std::string ExportStableHlo(const std::decay_t<Arguments>&... arguments) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    return detail::Text(detail::Make(UG_ExportStableHlo, For(inputs).get(),
                                     detail::Handles(inputs.tensors).data(),
                                     detail::Count(inputs.tensors)));
  }

  // The function as the bytes of an ONNX file, with inputs and outputs as in Export. Only the
  // dtypes and shapes of `arguments` count; a Graph's parameters may lack sizes.
  std::string ExportOnnx(const std::decay_t<Arguments>&... arguments) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    return detail::Text(detail::Make(UG_ExportOnnx, For(inputs).get(),
                                     detail::Handles(inputs.tensors).data(),
                                     detail::Count(inputs.tensors)));
  }

  // The plan that a call with these arguments would run. The text is for people and may change.
  std::string DescribePlan(const std::decay_t<Arguments>&... arguments) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    return detail::Text(detail::Make(UG_DescribePlan, CurrentContext(), For(inputs).get(),
                                     detail::Handles(inputs.tensors).data(),
                                     detail::Count(inputs.tensors)));
  }

 private:
  using Builder = detail::Builder;
  using Flat = detail::Flat;
  using Inputs = std::tuple<std::decay_t<Arguments>...>;
  using Layout = detail::Layout;

  static Result TreeOf(const detail::Owned<UG_Results>& results) {
    const std::vector<Tensor> tensors = detail::TensorsOf(results);
    const auto* noted = static_cast<const Layout*>(UG_ResultsNote(results.get()));
    if (noted != nullptr) return Builder::Build<Result>(*noted, tensors);
    return Builder::Build<Result>(Flat::Of(tensors).layout, tensors);
  }

  detail::Owned<UG_Function> For(const Flat& inputs) const {
    const std::string key = detail::KeyOf(inputs.layout);
    if (key.empty()) return detail::Owned(UG_RetainFunction(handle_.get()));
    return detail::Make(UG_WithKey, handle_.get(), key.data(), key.size());
  }

  std::shared_ptr<UG_Function> handle_;
  std::shared_ptr<const Model> op_by_op_;
};

namespace detail {

template <typename Result, typename... Arguments>
auto Decayed(std::function<Result(Arguments...)>)
    -> std::decay_t<Result> (*)(std::decay_t<Arguments>...);

template <typename F>
inline constexpr bool kIsFunction = false;
template <typename Signature>
inline constexpr bool kIsFunction<Function<Signature>> = true;

template <typename F>
using SignatureOf = std::remove_pointer_t<decltype(Decayed(std::function(std::declval<F>())))>;

template <typename F, typename Result, typename Backward, typename... Arguments>
Function<Result(Arguments...)> WithResiduals(
    const std::string& name, F forward, std::pair<Result, Backward> (* /*like*/)(Arguments...)) {
  using Inputs = std::tuple<Arguments...>;
  return Function<Result(Arguments...)>(
      NewCustomGradient<Inputs, Result>(name, [forward = std::move(forward)](Inputs point) {
        auto pair = std::apply(forward, std::move(point));
        const auto rule = [backward = std::move(pair.second)](const Inputs&, const Result&,
                                                              Result&& upstream) {
          return backward(std::move(upstream));
        };
        return std::pair(std::move(pair.first), rule);
      }));
}

template <typename F, typename Rule, typename Result, typename... Arguments>
Function<Result(Arguments...)> WithJvp(const std::string& name, F forward, Rule rule,
                                       Result (* /*like*/)(Arguments...)) {
  using Inputs = std::tuple<Arguments...>;
  const auto model = [forward = std::move(forward),
                      shared = std::make_shared<const Rule>(std::move(rule))](
                         std::string_view key, const std::vector<Tensor>& inputs) {
    const Layout x = LayoutOf(key, inputs.size());
    Reply reply{Flat::Of<Result>(std::apply(forward, Builder::Build<Inputs>(x, inputs))), nullptr,
                true};
    reply.backward = [x, y = reply.outputs.layout, shared](const std::vector<Tensor>& given) {
      auto arguments = std::tuple_cat(Builder::Build<Inputs>(x, given),
                                      std::make_tuple(Builder::Build<Result>(y, given, x.size)),
                                      Builder::Build<Inputs>(x, given, x.size + y.size));
      return Flat::Of(std::apply(*shared, std::move(arguments))).Expect(y, "the tangent");
    };
    return reply;
  };
  return Function<Result(Arguments...)>(NewFunction(UG_NewCustomGradientFunction, name, model));
}

}  // namespace detail

template <typename F, typename = std::enable_if_t<!detail::kIsFunction<F>>>
Function(F) -> Function<detail::SignatureOf<F>>;
template <typename F, typename... Backward>
Function(const std::string&, F, Backward...) -> Function<detail::SignatureOf<F>>;

// A function with a custom gradient that may use what the function has computed. `forward` returns
// a pair: the result, and a lambda from its upstream gradient to a gradient like the argument, or a
// tuple of them. That lambda runs later, so it captures by value.
template <typename F>
auto WithResiduals(const std::string& name, F forward) {
  return detail::WithResiduals(name, std::move(forward),
                               static_cast<detail::SignatureOf<F>*>(nullptr));
}

// A function with a custom derivative for both modes: rule(arguments..., result, tangents...)
// returns the tangent of the result, and is linear in those of the arguments.
template <typename F, typename Rule>
auto WithJvp(const std::string& name, F forward, Rule rule) {
  return detail::WithJvp(name, std::move(forward), std::move(rule),
                         static_cast<detail::SignatureOf<F>*>(nullptr));
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_FUNCTION_H_
