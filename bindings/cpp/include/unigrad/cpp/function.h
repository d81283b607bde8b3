// Functions: lambdas that are traced and compiled.

#ifndef UNIGRAD_CPP_FUNCTION_H_
#define UNIGRAD_CPP_FUNCTION_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "unigrad/cpp/graph_def.h"
#include "unigrad/cpp/instances.h"

namespace unigrad {

template <typename Signature>
class Function;

// A function of trees, traced at its first call with each signature (structure, dtypes and shapes,
// never values) and then run as a compiled graph; or op by op, if SetTracingImplementation says so
// when it is made. If Result holds a vector, map or optional, one more trace finds its structure.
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
    instances_ = Share(Forward(name, shared));
    if (UG_GetTracingImplementation() == std::string("eager")) op_by_op_ = shared;
  }
  explicit Function(Model model) : Function("function", std::move(model)) {}

  // A function with a custom gradient: backward(arguments..., result, upstream gradient) returns a
  // gradient like the argument, or a tuple of them, with Tensor() where there is none. Higher
  // derivatives are those of `backward`.
  template <typename Backward>
  Function(const std::string& name, Model model, Backward backward)
      : instances_(Share([forward = Forward(name, std::make_shared<const Model>(std::move(model))),
                          backward, name,
                          mode = UG_GetTracingImplementation()](const Layout& x, const Layout& y) {
          const auto rule = [backward, x, y](const std::vector<Tensor>& inputs) {
            auto results = std::make_tuple(Builder::Build<Result>(y, inputs, x.size),
                                           Builder::Build<Result>(y, inputs, x.size + y.size));
            auto all = std::tuple_cat(Builder::Build<Inputs>(x, inputs), std::move(results));
            return Flat::Of(std::apply(backward, std::move(all))).Expect(x, "the gradient");
          };
          return detail::Make(UG_WithCustomGradient, forward(x, y).get(),
                              detail::NewFunction(name + "_gradient", x.size, rule, mode).get());
        })) {}

  // Takes over a C function, as a function from a vector of tensors to another.
  explicit Function(detail::Owned<UG_Function> handle)
      : instances_(
            Share([handle = detail::Share(std::move(handle))](const Layout&, const Layout& y) {
              const auto count = static_cast<size_t>(UG_FunctionNumOutputs(handle.get()));
              detail::Returned(Flat::Of(std::vector<Tensor>(count)), y);
              return detail::Owned(UG_RetainFunction(handle.get()));
            })) {}

  // Runs the function in the current context.
  Result operator()(const std::decay_t<Arguments>&... arguments) const {
    if (op_by_op_)
      return TreeMap(detail::Refresh, (*op_by_op_)(TreeMap(detail::Refresh, arguments)...));
    const Flat inputs = Flat::Of(std::tie(arguments...));
    Result result{};
    instances_->Use(inputs, [&](UG_Function* function, const Layout& y) {
      result = Builder::Build<Result>(y, detail::CallFunction(function, inputs.tensors));
    });
    return result;
  }

  // The function as a TensorFlow graph from "input_0", ... to "output_0", ..., in the order of
  // Flatten. Only the dtypes and shapes of `arguments` count; a Graph's parameters may lack sizes.
  GraphDef Export(const std::decay_t<Arguments>&... arguments,
                  Format format = Format::kBinary) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    std::optional<GraphDef> result;
    instances_->Use(inputs, [&](UG_Function* function, const Layout&) {
      result.emplace(format, UG_ExportFunction, function, detail::Handles(inputs.tensors).data(),
                     detail::Count(inputs.tensors));
    });
    return std::move(*result);
  }

  // The plan that a call with these arguments would run. The text is for people and may change.
  std::string DescribePlan(const std::decay_t<Arguments>&... arguments) const {
    const Flat inputs = Flat::Of(std::tie(arguments...));
    std::string text;
    instances_->Use(inputs, [&](UG_Function* function, const Layout&) {
      text = detail::Text(detail::Make(UG_DescribePlan, CurrentContext(), function,
                                       detail::Handles(inputs.tensors).data(),
                                       detail::Count(inputs.tensors)));
    });
    return text;
  }

 private:
  using Builder = detail::Builder;
  using Flat = detail::Flat;
  using Inputs = std::tuple<std::decay_t<Arguments>...>;
  using Layout = detail::Layout;

  static detail::Instances::Maker Forward(const std::string& name,
                                          const std::shared_ptr<const Model>& model) {
    return [name, model, mode = UG_GetTracingImplementation()](const Layout& x, const Layout& y) {
      const auto run = [model, x, y](const std::vector<Tensor>& inputs) {
        return detail::Returned(Flat::Of(std::apply(*model, Builder::Build<Inputs>(x, inputs))), y);
      };
      return detail::NewFunction(name, y.size, run, mode);
    };
  }

  static std::shared_ptr<detail::Instances> Share(detail::Instances::Maker make) {
    const bool fixed = Flat::Of(Result{}).layout.lengths.empty();
    return std::make_shared<detail::Instances>(std::move(make), detail::Guess<Result>(), fixed);
  }

  std::shared_ptr<detail::Instances> instances_;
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

}  // namespace detail

template <typename F, typename = std::enable_if_t<!detail::kIsFunction<F>>>
Function(F) -> Function<detail::SignatureOf<F>>;
template <typename F, typename... Backward>
Function(const std::string&, F, Backward...) -> Function<detail::SignatureOf<F>>;

}  // namespace unigrad

#endif  // UNIGRAD_CPP_FUNCTION_H_
