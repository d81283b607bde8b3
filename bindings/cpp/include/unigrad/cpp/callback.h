// Lambdas as C models and functions.

#ifndef UNIGRAD_CPP_CALLBACK_H_
#define UNIGRAD_CPP_CALLBACK_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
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

// What a model has returned. The library hands the layout back with each run of that trace.
struct Reply {
  Flat outputs;
  Model backward;             // Of a function with a custom gradient.
  bool for_tangents = false;  // Whether that is a rule for forward mode instead.
};

// The key is that of UG_WithKey.
using VariadicModel = std::function<Reply(std::string_view key, const std::vector<Tensor>&)>;

// A UG_VariadicModel whose `user` points to a VariadicModel.
inline void RunVariadicModel(UG_Context* scope, UG_Tensor* const* inputs, int32_t num_inputs,
                             const void* key, size_t key_bytes, UG_Results* results, void* user,
                             UG_Status* status) noexcept {
  Answer(scope, nullptr, 0, status, [&] {
    Reply reply = (*static_cast<const VariadicModel*>(user))(
        {static_cast<const char*>(key), key_bytes}, Retain(inputs, num_inputs));
    Flat& outputs = reply.outputs;
    Call(UG_SetResults, results, Handles(outputs.tensors).data(), Count(outputs.tensors));
    Call(UG_SetResultsNote, results, std::make_unique<Layout>(std::move(outputs.layout)).release(),
         Destroy<Layout>);
    if (reply.backward) {
      Call(reply.for_tangents ? UG_SetResultsJvp : UG_SetResultsGradient, results, RunModel,
           std::make_unique<Model>(std::move(reply.backward)).release(), Destroy<Model>);
    }
    return std::vector<Tensor>();
  });
}

// `make` is UG_NewVariadicFunction or UG_NewCustomGradientFunction.
inline Owned<UG_Function> NewFunction(decltype(UG_NewVariadicFunction)* make,
                                      const std::string& name, VariadicModel model,
                                      const char* implementation_or_null = nullptr) {
  return Make(make, name.c_str(), implementation_or_null, RunVariadicModel,
              new VariadicModel(std::move(model)), Destroy<VariadicModel>);
}

// A function over a lambda from a vector of tensors to a Flat, which it borrows. The library runs
// the lambda only during the call that the function is made for.
template <typename Run>
Owned<UG_Function> Lend(const char* name, const Run& run,
                        const char* implementation_or_null = nullptr) {
  const auto model = [&](std::string_view /*key*/, const std::vector<Tensor>& inputs) {
    return Reply{run(inputs), nullptr};
  };
  return NewFunction(UG_NewVariadicFunction, name, model, implementation_or_null);
}

inline std::vector<Tensor> TensorsOf(const Owned<UG_Results>& results) {
  const int32_t count = UG_NumResults(results.get());
  return Outputs(static_cast<size_t>(count), [&](UG_Tensor** outputs) {
    Call(UG_GetResults, CurrentContext(), results.get(), outputs, count);
  });
}

inline Owned<UG_Results> CallFunction(UG_Function* function, Span<Tensor> inputs) {
  return Make(UG_CallVariadic, CurrentContext(), function, Handles(inputs).data(), Count(inputs));
}

inline Owned<UG_Results> CallFunctionTaking(UG_Function* function, std::vector<Tensor> inputs) {
  const std::vector<UG_Tensor*> handles = Handles(inputs);
  std::vector<int32_t> taken(handles.size());
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = static_cast<int32_t>(i);
  // Nothing can throw between giving the references up and the call that takes them.
  const auto call = [&](UG_Context* context, UG_Status* status) {
    for (Tensor& input : inputs) input.release();
    return UG_CallVariadicTaking(context, function, handles.data(), Count(handles), taken.data(),
                                 Count(taken), status);
  };
  return Make(call, CurrentContext());
}

// A tensor with an identity of its own, which a tape tells from the one that it came from.
inline Tensor Refresh(const Tensor& tensor) {
  return tensor.defined() ? Run(UG_Identity, tensor.get()) : tensor;
}

// The layout that all results of some lambdas must share, which the first of them sets.
class CommonLayout {
 public:
  Flat Check(Flat result) {
    if (!layout_) layout_ = result.layout;
    if (*layout_ == result.layout) return result;
    Refuse("results differ in structure: " + layout_->ToString() + "; and " +
           result.layout.ToString());
  }

  template <typename Tree>
  Tree Build(Span<Tensor> tensors, size_t first = 0) const {
    return Builder::Build<Tree>(layout_.value(), tensors, first);
  }

 private:
  std::optional<Layout> layout_;
};

template <typename F, typename... Arguments>
using ResultOf = std::decay_t<std::invoke_result_t<F&, Arguments...>>;

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CALLBACK_H_
