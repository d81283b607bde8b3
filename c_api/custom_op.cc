#include "c_api/custom_op.h"

#include "core/context/inference.h"
#include "core/platform/stack.h"
#include "core/transforms/reverse/user_rule.h"
#include "unigrad/tensor.h"

namespace ug::c {
namespace {

// The op as a callback sees it. The node's name is not for the ops that the callback emits.
UG_Op HandleOf(const Op& op) { return {Op(op.def()).CopyAttrs(op)}; }

Status RunShapeRule(const OpCallbacks& callbacks, Inference& s) {
  const std::vector<OutputDef>& declared = s.op().def().outputs;
  const bool one_each = !declared.empty() && declared[0].list;
  UG_Inference inference{s, std::vector<TensorSpec>(one_each ? s.num_inputs() : declared.size())};
  const UG_Op op = HandleOf(s.op());
  UG_Status status;
  const CallLevel level;
  UG_RETURN_IF_ERROR(level.Check(s.op().type()));
  CallOut([&] {
    callbacks.shape_rule(&inference, &op, s.num_inputs(), callbacks.user->value.get(), &status);
  });
  UG_RETURN_IF_ERROR(FromC(status));
  for (int i = 0; i < inference.outputs.size(); ++i) {
    if (inference.outputs[i].dtype == DType::kInvalid) {
      return s.Error("the shape rule does not describe output ", i);
    }
    UG_RETURN_IF_ERROR(s.Output(inference.outputs[i]));
  }
  return OkStatus();
}

Status RunKernel(const OpCallbacks& callbacks, Evaluator& evaluator, const Op& op, Inputs inputs,
                 Outputs& outputs) {
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
  const CallLevel level;  // The shape rule has checked this depth.
  // An alias is not donated, so the kernel may read it any number of times and keep it.
  Outputs arguments;
  for (const Tensor* input : inputs) arguments.push_back(input->Alias());
  Lease lease;
  const std::vector<UG_Tensor*> handles = Lend(lease, arguments);
  const UG_Op handle = HandleOf(op);
  const int count = static_cast<int>(inferred.size());
  Outputs results;
  UG_RETURN_IF_ERROR(RunInScope(
      evaluator, count, results, [&](UG_Context* scope, UG_Tensor** out, UG_Status* status) {
        callbacks.kernel(scope, &handle, handles.data(), static_cast<int32_t>(handles.size()), out,
                         count, callbacks.user->value.get(), status);
      }));
  for (int i = 0; i < count; ++i) {
    if (results[i] && results[i]->trace() != nullptr) return EscapedTensor(op.type(), *results[i]);
    if (!results[i] || !inferred[i].spec.Covers(results[i]->spec())) {
      return op.Error("the kernel returns ", results[i] ? ToString(results[i]->spec()) : "NULL",
                      " for output ", i, ", but the shape rule gives ", inferred[i].spec);
    }
    outputs.push_back(results[i]->Alias());
  }
  return OkStatus();
}

Status RunGradientRule(const OpCallbacks& callbacks, Backward& b) {
  const CallLevel level;
  UG_RETURN_IF_ERROR(level.Check(b.op().type()));
  const int n = b.num_inputs();
  const int m = b.num_outputs();
  std::vector<int32_t> wanted(n);
  for (int i = 0; i < n; ++i) wanted[i] = b.wants(i) ? 1 : 0;
  const UG_Op op = HandleOf(b.op());
  return ApplyUserRule(
      b, b.op().type(), n, m, [&](Context& context, Inputs inputs, Outputs& gradients) {
        Outputs arguments(inputs.begin(), inputs.end());
        for (TensorRef& argument : arguments) UG_RETURN_IF_ERROR(Refresh(context, argument));
        Lease lease;
        const std::vector<UG_Tensor*> handles = Lend(lease, arguments);
        UG_Tensor* const* const in = handles.data();
        return RunInScope(
            context, n, gradients, [&](UG_Context* scope, UG_Tensor** out, UG_Status* status) {
              callbacks.gradient_rule(scope, &op, in, wanted.data(), n, in + n, in + n + m, m, out,
                                      callbacks.user->value.get(), status);
            });
      });
}

const UG_Tensor* InputOf(const UG_Inference* handle, int32_t i) {
  if (handle == nullptr || i < 0 || i >= handle->inference.num_inputs()) return nullptr;
  return Wrap(handle->inference.inputs()[i]);
}

UG_Code InferOutput(const char* function, UG_Inference* handle, int32_t output, UG_Status* status,
                    absl::FunctionRef<StatusOr<TensorSpec>()> describe) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {{"inference", handle}}));
    if (output < 0 || output >= handle->outputs.size()) {
      return InvalidArgument(function, ": ", handle->inference.op().type(), " has no output ",
                             output);
    }
    UG_ASSIGN_OR_RETURN(handle->outputs[output], describe());
    return OkStatus();
  });
}

}  // namespace

void AttachCallbacks(const OpCallbacks& callbacks, OpDef& def) {
  def.infer = [callbacks](Inference& s) { return RunShapeRule(callbacks, s); };
  def.evaluate = [callbacks](Evaluator& evaluator, const Op& op, Inputs inputs, Outputs& outputs) {
    return RunKernel(callbacks, evaluator, op, inputs, outputs);
  };
  if (callbacks.gradient_rule == nullptr) return;
  def.gradient = [callbacks](Backward& b) { b.Check(RunGradientRule(callbacks, b)); };
}

extern "C" {

UG_DataType UG_InferenceInputType(const UG_Inference* inference, int32_t input) {
  return UG_TensorType(InputOf(inference, input));
}

int32_t UG_InferenceInputRank(const UG_Inference* inference, int32_t input) {
  return UG_TensorRank(InputOf(inference, input));
}

int64_t UG_InferenceInputDim(const UG_Inference* inference, int32_t input, int32_t axis) {
  return UG_TensorDim(InputOf(inference, input), axis);
}

UG_Code UG_InferOutput(UG_Inference* inference, int32_t output, UG_DataType dtype,
                       const int64_t* dims, int32_t rank, UG_Status* status) {
  return InferOutput("UG_InferOutput", inference, output, status, [&]() -> StatusOr<TensorSpec> {
    TensorSpec spec;
    UG_ASSIGN_OR_RETURN(spec.dtype, ReadDType("UG_InferOutput", dtype, kDense));
    UG_ASSIGN_OR_RETURN(spec.shape, ReadShape("UG_InferOutput", dims, rank, true));
    return spec;
  });
}

UG_Code UG_InferOutputLike(UG_Inference* inference, int32_t output, int32_t input,
                           UG_Status* status) {
  return InferOutput(
      "UG_InferOutputLike", inference, output, status, [&]() -> StatusOr<TensorSpec> {
        if (const UG_Tensor* like = InputOf(inference, input)) return Unwrap(like)->spec();
        return InvalidArgument("UG_InferOutputLike: ", inference->inference.op().type(),
                               " has no input ", input);
      });
}

}  // extern "C"
}  // namespace ug::c
