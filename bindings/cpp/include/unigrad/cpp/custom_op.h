// New ops, written in C++.

#ifndef UNIGRAD_CPP_CUSTOM_OP_H_
#define UNIGRAD_CPP_CUSTOM_OP_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "unigrad/cpp/callback.h"
#include "unigrad/cpp/op.h"

namespace unigrad {

// What is known of a tensor without its elements.
struct Spec {
  DType dtype;
  // None if the rank is unknown. A size of -1 is unknown.
  std::optional<std::vector<int64_t>> shape;
};

// Describes an op, which Register then adds for the life of the process, for Op to run by name. Its
// lambdas may run on any thread, and at the same time.
class OpDefinition {
 public:
  // Refuses bad inputs, and describes each output. It runs while tracing, and before the kernel.
  using ShapeRule = std::function<std::vector<Spec>(Attrs, const std::vector<Spec>& inputs)>;
  // Computes the outputs, from the inputs' elements or with other ops.
  using Kernel = std::function<std::vector<Tensor>(Attrs, Span<Tensor> inputs)>;
  // A gradient like each input, or Tensor(), made with ops: the tensors may be traced.
  using GradientRule = std::function<std::vector<Tensor>(
      Attrs, Span<Tensor> inputs, Span<Tensor> outputs, Span<Tensor> upstream)>;

  // `num_inputs` may be -1, for any number. Without a gradient rule, asking for a gradient through
  // the op is an error.
  OpDefinition(const std::string& name, int num_inputs, int num_outputs, ShapeRule infer,
               Kernel compute, GradientRule gradient = nullptr) {
    const bool differentiable = gradient != nullptr;
    handle_ = detail::Make(UG_NewOpDefinition, name.c_str(), num_inputs, num_outputs,
                           new Rules{std::move(infer), std::move(compute), std::move(gradient)},
                           detail::Destroy<Rules>);
    detail::Call(UG_SetShapeRule, handle_.get(), Infer);
    detail::Call(UG_SetKernel, handle_.get(), Compute);
    if (differentiable) detail::Call(UG_SetGradientRule, handle_.get(), Differentiate);
  }

  // Adds an attribute with a default, which is as for Op::Set.
  template <typename T = Ints>
  OpDefinition& Attr(const std::string& name, const T& value) {
    detail::PassAttr<UG_DeclareAttrBool, UG_DeclareAttrInt, UG_DeclareAttrFloat,
                     UG_DeclareAttrString, UG_DeclareAttrType, UG_DeclareAttrIntList>(handle_.get(),
                                                                                      name, value);
    return *this;
  }

  // It has effects or hidden state, and so is never folded, merged, moved or dropped.
  OpDefinition& Stateful() {
    detail::Call(UG_SetOpStateful, handle_.get(), 1);
    return *this;
  }

  // It also takes stacks of its inputs, so that Vmap runs it once and not for each example.
  OpDefinition& Stacked() {
    detail::Call(UG_SetOpStacked, handle_.get(), 1);
    return *this;
  }

  void Register() const { detail::Call(UG_RegisterOp, handle_.get()); }

 private:
  struct Rules {
    ShapeRule infer;
    Kernel compute;
    GradientRule gradient;
  };

  static void Infer(UG_Inference* inference, const UG_Op* op, int32_t num_inputs, void* user,
                    UG_Status* status) noexcept {
    detail::Exceptions::Guard(status, [&] {
      std::vector<Spec> inputs;
      for (int32_t i = 0; i < num_inputs; ++i) {
        inputs.push_back({static_cast<DType>(UG_InferenceInputType(inference, i)), {}});
        const int32_t rank = UG_InferenceInputRank(inference, i);
        if (rank < 0) continue;
        std::vector<int64_t>& shape = inputs.back().shape.emplace();
        for (int32_t axis = 0; axis < rank; ++axis)
          shape.push_back(UG_InferenceInputDim(inference, i, axis));
      }
      int32_t output = 0;
      for (const auto& [dtype, shape] : static_cast<Rules*>(user)->infer(Attrs(op), inputs)) {
        detail::Call(UG_InferOutput, inference, output++, static_cast<UG_DataType>(dtype),
                     shape ? shape->data() : nullptr, shape ? detail::Count(*shape) : -1);
      }
    });
  }

  static void Compute(UG_Context* scope, const UG_Op* op, UG_Tensor* const* inputs,
                      int32_t num_inputs, UG_Tensor** outputs, int32_t num_outputs, void* user,
                      UG_Status* status) noexcept {
    detail::Answer(scope, outputs, num_outputs, status, [&] {
      return static_cast<Rules*>(user)->compute(Attrs(op), detail::Retain(inputs, num_inputs));
    });
  }

  static void Differentiate(UG_Context* scope, const UG_Op* op, UG_Tensor* const* inputs,
                            const int32_t* /*wanted*/, int32_t num_inputs,
                            UG_Tensor* const* outputs, UG_Tensor* const* upstream,
                            int32_t num_outputs, UG_Tensor** gradients, void* user,
                            UG_Status* status) noexcept {
    detail::Answer(scope, gradients, num_inputs, status, [&] {
      return static_cast<Rules*>(user)->gradient(Attrs(op), detail::Retain(inputs, num_inputs),
                                                 detail::Retain(outputs, num_outputs),
                                                 detail::Retain(upstream, num_outputs));
    });
  }

  detail::Owned<UG_OpDefinition> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CUSTOM_OP_H_
