#include "unigrad/optimizer.h"

#include <cmath>

#include "c_api/handles.h"
#include "core/training/optimizer.h"

struct UG_Optimizer {
  ug::Optimizer optimizer;
};
UG_TRACK_HANDLES(UG_Optimizer);

namespace ug::c {
namespace {

using Kind = UpdateRule::Kind;

Status CheckRange(const char* function, const char* name, double value, double limit = INFINITY) {
  if (value >= 0 && value < limit) return OkStatus();
  return InvalidArgument(function, ": ", name, " is ", value, ", outside [0, ", limit, ")");
}

UG_Optimizer* NewOptimizer(const char* function, UpdateRule rule, double learning_rate,
                           UG_Status* status) {
  return GuardNew<UG_Optimizer>(status, [&]() -> StatusOr<UG_Optimizer*> {
    UG_RETURN_IF_ERROR(CheckRange(function, "learning_rate", learning_rate));
    rule.learning_rate = learning_rate;
    return new UG_Optimizer{Optimizer(rule)};
  });
}

enum class Applies { kAlways, kToSgd, kToAdam };

UG_Code ChangeRule(const char* function, UG_Optimizer* handle, Applies applies, UG_Status* status,
                   absl::FunctionRef<Status(UpdateRule&)> change) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull(function, {{"optimizer", handle}}));
    UpdateRule rule = handle->optimizer.rule();
    const bool sgd = rule.kind == Kind::kSgd;
    if (applies == (sgd ? Applies::kToAdam : Applies::kToSgd)) {
      return InvalidArgument(function, ": does not apply to ", sgd ? "SGD" : "Adam");
    }
    UG_RETURN_IF_ERROR(change(rule));
    handle->optimizer.SetRule(rule);
    return OkStatus();
  });
}

// Checks what UG_InitOptimizerState and UG_ApplyGradients have in common.
Status ReadParameters(const char* function, const UG_Context* ctx, const UG_Optimizer* handle,
                      UG_Tensor* const* array, int32_t count, int32_t state_size,
                      TensorPointers& parameters) {
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  UG_RETURN_IF_ERROR(NotNull(function, {{"optimizer", handle}}));
  UG_RETURN_IF_ERROR(ReadTensors(function, "parameters", array, count, parameters));
  const int64_t expected = handle->optimizer.rule().StateSize(count);
  if (state_size == expected) return OkStatus();
  return InvalidArgument(function, ": state_size is ", state_size, ", but the state for ", count,
                         " parameters has ", expected, " tensors");
}

}  // namespace

extern "C" {

UG_Optimizer* UG_NewSgd(double learning_rate, UG_Status* status) {
  return NewOptimizer("UG_NewSgd", {.kind = Kind::kSgd}, learning_rate, status);
}

UG_Optimizer* UG_NewAdam(double learning_rate, UG_Status* status) {
  return NewOptimizer("UG_NewAdam", {.kind = Kind::kAdam}, learning_rate, status);
}

UG_Optimizer* UG_NewAdamW(double learning_rate, UG_Status* status) {
  return NewOptimizer("UG_NewAdamW", {.kind = Kind::kAdamW, .weight_decay = 0.01}, learning_rate,
                      status);
}

void UG_DeleteOptimizer(UG_Optimizer* optimizer) { Delete(__func__, optimizer); }

UG_Code UG_SetLearningRate(UG_Optimizer* optimizer, double learning_rate, UG_Status* status) {
  return ChangeRule("UG_SetLearningRate", optimizer, Applies::kAlways, status,
                    [&](UpdateRule& rule) {
                      rule.learning_rate = learning_rate;
                      return CheckRange("UG_SetLearningRate", "learning_rate", learning_rate);
                    });
}

UG_Code UG_SetWeightDecay(UG_Optimizer* optimizer, double decay, UG_Status* status) {
  return ChangeRule("UG_SetWeightDecay", optimizer, Applies::kAlways, status,
                    [&](UpdateRule& rule) {
                      rule.weight_decay = decay;
                      return CheckRange("UG_SetWeightDecay", "decay", decay);
                    });
}

UG_Code UG_SetMomentum(UG_Optimizer* optimizer, double momentum, int32_t nesterov,
                       UG_Status* status) {
  return ChangeRule("UG_SetMomentum", optimizer, Applies::kToSgd, status, [&](UpdateRule& rule) {
    rule.momentum = momentum;
    rule.nesterov = nesterov != 0;
    return CheckRange("UG_SetMomentum", "momentum", momentum);
  });
}

UG_Code UG_SetAdamBetas(UG_Optimizer* optimizer, double beta1, double beta2, UG_Status* status) {
  return ChangeRule("UG_SetAdamBetas", optimizer, Applies::kToAdam, status, [&](UpdateRule& rule) {
    rule.beta1 = beta1;
    rule.beta2 = beta2;
    UG_RETURN_IF_ERROR(CheckRange("UG_SetAdamBetas", "beta1", beta1, 1));
    return CheckRange("UG_SetAdamBetas", "beta2", beta2, 1);
  });
}

UG_Code UG_SetAdamEpsilon(UG_Optimizer* optimizer, double epsilon, UG_Status* status) {
  return ChangeRule("UG_SetAdamEpsilon", optimizer, Applies::kToAdam, status,
                    [&](UpdateRule& rule) {
                      rule.epsilon = epsilon;
                      return CheckRange("UG_SetAdamEpsilon", "epsilon", epsilon);
                    });
}

int32_t UG_OptimizerStateSize(const UG_Optimizer* optimizer, int32_t num_parameters) {
  if (Live(__func__, optimizer) == nullptr || num_parameters < 0) return -1;
  const int64_t size = optimizer->optimizer.rule().StateSize(num_parameters);
  return size <= INT32_MAX ? static_cast<int32_t>(size) : -1;
}

UG_Code UG_InitOptimizerState(UG_Context* ctx, const UG_Optimizer* optimizer,
                              UG_Tensor* const* parameters, int32_t num_parameters,
                              UG_Tensor** state, int32_t state_size, UG_Status* status) {
  Clear(state, state_size);
  return Guard(status, [&]() -> Status {
    const char* const function = "UG_InitOptimizerState";
    UG_RETURN_IF_ERROR(CheckApart(function, {"state", state, state_size},
                                  {{"parameters", parameters, num_parameters}}));
    TensorPointers weights;
    UG_RETURN_IF_ERROR(
        ReadParameters(function, ctx, optimizer, parameters, num_parameters, state_size, weights));
    UG_RETURN_IF_ERROR(CheckArray(function, "state", state, state_size));
    Outputs results;
    UG_RETURN_IF_ERROR(optimizer->optimizer.InitState(*ctx->context, weights, results));
    ctx->Give(results, state);
    return OkStatus();
  });
}

UG_Code UG_ApplyGradients(UG_Context* ctx, const UG_Optimizer* optimizer,
                          UG_Tensor* learning_rate_or_null, UG_Tensor* const* parameters,
                          UG_Tensor* const* gradients, int32_t num_parameters,
                          UG_Tensor* const* state, int32_t state_size, UG_Tensor** new_parameters,
                          UG_Tensor** new_state, UG_Status* status) {
  Clear(new_parameters, num_parameters);
  Clear(new_state, state_size);
  return Guard(status, [&]() -> Status {
    const char* const function = "UG_ApplyGradients";
    const TensorArray written[] = {{"new_parameters", new_parameters, num_parameters},
                                   {"new_state", new_state, state_size}};
    for (const TensorArray& outputs : written) {
      UG_RETURN_IF_ERROR(CheckApart(function, outputs,
                                    {{"parameters", parameters, num_parameters},
                                     {"gradients", gradients, num_parameters},
                                     {"state", state, state_size}}));
    }
    UG_RETURN_IF_ERROR(CheckApart(function, written[0], {written[1]}));
    TensorPointers weights;
    TensorPointers slopes;
    TensorPointers old_state;
    UG_RETURN_IF_ERROR(
        ReadParameters(function, ctx, optimizer, parameters, num_parameters, state_size, weights));
    UG_RETURN_IF_ERROR(
        ReadTensors(function, "gradients", gradients, num_parameters, slopes, Nulls::kAllowed));
    UG_RETURN_IF_ERROR(ReadTensors(function, "state", state, state_size, old_state));
    UG_RETURN_IF_ERROR(CheckArray(function, "new_parameters", new_parameters, num_parameters));
    UG_RETURN_IF_ERROR(CheckArray(function, "new_state", new_state, state_size));
    UG_RETURN_IF_ERROR(CheckLive(function, "learning_rate", learning_rate_or_null));
    Outputs results;
    UG_RETURN_IF_ERROR(optimizer->optimizer.Apply(*ctx->context, Unwrap(learning_rate_or_null),
                                                  weights, slopes, old_state, results));
    std::vector<UG_Tensor*> handles(results.size());
    ctx->Give(results, handles.data());
    std::copy_n(handles.begin(), num_parameters, new_parameters);
    std::copy_n(handles.begin() + num_parameters, state_size, new_state);
    return OkStatus();
  });
}

}  // extern "C"
}  // namespace ug::c
