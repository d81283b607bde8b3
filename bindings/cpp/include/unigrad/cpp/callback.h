// Lambdas as C models and functions.

#ifndef UNIGRAD_CPP_CALLBACK_H_
#define UNIGRAD_CPP_CALLBACK_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "unigrad/cpp/tree.h"

namespace unigrad {

namespace detail {

using Model = std::function<std::vector<Tensor>(const std::vector<Tensor>&)>;

inline std::vector<Tensor> Retain(UG_Tensor* const* handles, int32_t count) {
  std::vector<Tensor> tensors(static_cast<size_t>(count));
  for (Tensor& tensor : tensors) tensor = Tensor::Retain(*handles++);
  return tensors;
}

// Runs `body` in a callback's scope, and hands what it returns to the scope and to `outputs`.
template <typename Body>
void Answer(UG_Context* scope, UG_Tensor** outputs, int32_t count, UG_Status* status,
            Body body) noexcept {
  Exceptions::Guard(status, [&] {
    const auto context = Make(UG_NewUnscoped, scope);
    const Frame frame(context.get());
    const std::vector<Tensor> results = body();
    if (Count(results) != count) {
      Refuse("a callback returns " + std::to_string(results.size()) + " tensors, not " +
             std::to_string(count));
    }
    for (const Tensor& result : results) {
      if (result.defined()) Call(UG_AddToScope, scope, result.get());
      *outputs++ = result.get();
    }
  });
}

// A UG_Model whose `user` points to a Model.
inline void RunModel(UG_Context* scope, UG_Tensor* const* inputs, int32_t num_inputs,
                     UG_Tensor** outputs, int32_t num_outputs, void* user,
                     UG_Status* status) noexcept {
  Answer(scope, outputs, num_outputs, status,
         [&] { return (*static_cast<const Model*>(user))(Retain(inputs, num_inputs)); });
}

inline Owned<UG_Function> NewFunction(const std::string& name, size_t num_outputs, Model model,
                                      const char* implementation_or_null = nullptr) {
  return Make(UG_NewFunctionWithImplementation, name.c_str(), implementation_or_null, RunModel,
              static_cast<int32_t>(num_outputs), new Model(std::move(model)), Destroy<Model>);
}

inline std::vector<Tensor> CallFunction(UG_Function* function, Span<Tensor> inputs) {
  const int32_t count = UG_FunctionNumOutputs(function);
  return Outputs(static_cast<size_t>(count), [&](UG_Tensor** outputs) {
    Call(UG_Call, CurrentContext(), function, Handles(inputs).data(), Count(inputs), outputs,
         count);
  });
}

// A tensor with an identity of its own, which a tape tells from the one that it came from.
inline Tensor Refresh(const Tensor& tensor) {
  return tensor.defined() ? Run(UG_Identity, tensor.get()) : tensor;
}

// Thrown by a model whose result is laid out like this, and not as was expected.
struct UNIGRAD_UNIQUE Unexpected {
  Layout layout;
};

// The tensors of a model's result, in an attempt of Learn.
inline std::vector<Tensor> Returned(Flat result, const Layout& expected) {
  if (result.layout == expected) return std::move(result.tensors);
  throw Unexpected{std::move(result.layout)};
}

// The layout of every Tree if there is only one, and otherwise one that no Tree has.
template <typename Tree>
Layout Guess() {
  const Layout layout = Flat::Of(Tree{}).layout;
  return layout.lengths.empty() ? layout : Layout{1, {}, {}};
}

// A C function must declare its number of outputs, which for a vector only the lambda knows. So
// `attempt` gets a guess at the layout, and then if the lambda objects, the one that it returned.
template <typename Attempt>
auto Learn(Layout layout, Attempt attempt) {
  for (bool guessed = true;; guessed = false) {
    try {
      return attempt(std::as_const(layout));
    } catch (const Unexpected& other) {
      if (!guessed) {
        Refuse("results differ in structure: " + layout.ToString() + "; and " +
               other.layout.ToString());
      }
      layout = other.layout;
    }
  }
}

template <typename F, typename... Arguments>
using ResultOf = std::decay_t<std::invoke_result_t<F&, Arguments...>>;

// A function from the tensors of an X to those of f(X), which borrows its arguments. The library
// runs the model only during the call that such a function is made for.
template <typename X, typename F>
Owned<UG_Function> Lend(const char* name, F& f, const Layout& x, const Layout& y) {
  return NewFunction(name, y.size, [&](const std::vector<Tensor>& inputs) {
    return Returned(Flat::Of(f(Builder::Build<X>(x, inputs))), y);
  });
}

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CALLBACK_H_
