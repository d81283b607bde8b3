#include "unigrad/function.h"

#include "backends/eager/graph_calls.h"
#include "c_api/callback.h"
#include "c_api/exporting.h"
#include "c_api/results.h"
#include "c_api/taking.h"
#include "core/base/limits.h"
#include "core/function/call.h"
#include "core/function/function.h"
#include "core/function/tracing.h"
#include "core/graph/names.h"
#include "core/transforms/forward/custom_tangents.h"
#include "core/transforms/reverse/custom_gradient.h"

namespace ug::c {
namespace {

StatusOr<const TracingImplementation*> Choose(const char* name_or_null) {
  Initialize();
  if (name_or_null == nullptr) return &DefaultTracingImplementation();
  return FindTracingImplementation(name_or_null);
}

Function::Model ModelOf(UG_Model model, Shared<UserPointer> user, int num_outputs) {
  return [model, num_outputs, user = std::move(user)](Context& context, Inputs inputs,
                                                      Outputs& outputs) {
    return RunModel(model, user->value.get(), context, inputs, num_outputs, outputs);
  };
}

UG_Function* NewFunction(const char* caller, const char* name, const char* implementation_or_null,
                         UG_Model model, int32_t num_outputs, UserPointer pointer,
                         UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(
        NotNull(caller, {{"name", name}, {"model", reinterpret_cast<void*>(model)}}));
    if (num_outputs < 0 || num_outputs > kMaxGraphNodes) {
      return InvalidArgument(caller, ": num_outputs is ", num_outputs, ", outside [0, ",
                             kMaxGraphNodes, "]");
    }
    UG_ASSIGN_OR_RETURN(const TracingImplementation* const chosen, Choose(implementation_or_null));
    const Function::Model run = ModelOf(model, Share(std::move(pointer)), num_outputs);
    return HandOver(New<Function>(name, num_outputs, run, chosen->traces, chosen->runtime).Leak());
  });
}

// Runs a variadic model, and fails unless it has set all that its kind of function must.
struct VariadicModel {
  Status Run(Context& context, const std::string& key, Inputs inputs, UG_Results& results) const {
    Lease lease;
    const std::vector<UG_Tensor*> arguments = Lend(lease, Outputs(inputs.begin(), inputs.end()));
    results.lent = true;
    Outputs none;
    UG_RETURN_IF_ERROR(
        RunInScope(context, 0, none, [&](UG_Context* scope, UG_Tensor**, UG_Status* status) {
          model(scope, arguments.data(), static_cast<int32_t>(arguments.size()), key.data(),
                key.size(), &results, user->value.get(), status);
        }));
    if (!results.set) return InvalidArgument(name, ": the model has not called UG_SetResults");
    if (has_gradient == (results.backward != nullptr)) return OkStatus();
    return InvalidArgument(name, ": a model calls UG_SetResultsGradient if, and only if, its ",
                           "function is from UG_NewCustomGradientFunction");
  }

  Status operator()(Context& context, const std::string& key, Inputs inputs, Outputs& outputs,
                    Function::Note& note) const {
    const auto forward = [&](Context& inner, Inputs arguments, Outputs& values,
                             Ref<const Function>& backward) -> Status {
      UG_Results results;
      UG_RETURN_IF_ERROR(Run(inner, key, arguments, results));
      values = std::move(results.tensors);
      note = std::move(results.note);
      if (!has_gradient) return OkStatus();
      const auto count = static_cast<int>(results.for_tangents ? values.size() : arguments.size());
      backward = New<Function>(name + (results.for_tangents ? "_tangent" : "_gradient"), count,
                               ModelOf(results.backward, results.backward_user, count), false);
      if (results.for_tangents) backward = BackwardFor(backward, count);
      return OkStatus();
    };
    if (has_gradient) {
      return CallWithCustomGradient(name, forward, Residuals::kAny, context, inputs, outputs);
    }
    Ref<const Function> none;
    return forward(context, inputs, outputs, none);
  }

  std::string name;
  UG_VariadicModel model;
  Shared<UserPointer> user;
  bool has_gradient;
};

UG_Function* NewVariadic(const char* caller, const char* name, const char* implementation_or_null,
                         UG_VariadicModel model, UserPointer pointer, bool has_gradient,
                         UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(
        NotNull(caller, {{"name", name}, {"model", reinterpret_cast<void*>(model)}}));
    UG_ASSIGN_OR_RETURN(const TracingImplementation* const chosen, Choose(implementation_or_null));
    Function::KeyedModel run = VariadicModel{name, model, Share(std::move(pointer)), has_gradient};
    return HandOver(
        New<Function>(name, Function::kVariadic, std::move(run), chosen->traces, chosen->runtime)
            .Leak());
  });
}

UG_Code Call(const char* caller, UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
             int32_t num_inputs, const Taking* taking, UG_Tensor** outputs, int32_t num_outputs,
             UG_Status* status) {
  Clear(outputs, num_outputs);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext(caller, ctx));
    UG_RETURN_IF_ERROR(
        CheckApart(caller, {"outputs", outputs, num_outputs}, {{"inputs", inputs, num_inputs}}));
    UG_RETURN_IF_ERROR(CheckOutputs(caller, "function", function, outputs, num_outputs));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors(caller, "inputs", inputs, num_inputs, arguments));
    Donation donation;
    if (taking != nullptr) UG_RETURN_IF_ERROR(taking->Offer(caller, arguments, donation));
    return RunAndGive(caller, ctx, outputs, [&](Context& context, Outputs& results) {
      const Ref<const Function> callee(Unwrap(function));
      UG_RETURN_IF_ERROR(callee->Call(context, arguments, results));
      return CheckCount(caller, "function", *callee, results.size(), num_outputs);
    });
  });
}

UG_Results* CallVariadic(const char* caller, UG_Context* ctx, UG_Function* function,
                         UG_Tensor* const* inputs, int32_t num_inputs, const Taking* taking,
                         UG_Status* status) {
  return GuardNew<UG_Results>(status, [&]() -> StatusOr<UG_Results*> {
    UG_RETURN_IF_ERROR(CheckContext(caller, ctx));
    UG_RETURN_IF_ERROR(NotNull(caller, {{"function", function}}));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors(caller, "inputs", inputs, num_inputs, arguments));
    Donation donation;
    if (taking != nullptr) UG_RETURN_IF_ERROR(taking->Offer(caller, arguments, donation));
    return RunForResults(caller, ctx, [&](Context& context, UG_Results& results) {
      return Ref<const Function>(Unwrap(function))
          ->Call(context, arguments, results.tensors, &results.note);
    });
  });
}

}  // namespace

extern "C" {

UG_Code UG_SetTracingImplementation(const char* name, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetTracingImplementation", {{"name", name}}));
    Initialize();
    return SetDefaultTracingImplementation(name);
  });
}

const char* UG_GetTracingImplementation(void) {
  return GuardValue<const char*>(nullptr, "graphdef", [] {
    Initialize();
    return DefaultTracingImplementation().name.c_str();
  });
}

UG_Function* UG_NewFunction(const char* name, UG_Model model, int32_t num_outputs, void* user,
                            void (*destroy)(void*), UG_Status* status) {
  return NewFunction(__func__, name, nullptr, model, num_outputs, {user, destroy}, status);
}

UG_Function* UG_NewFunctionWithImplementation(const char* name, const char* implementation_or_null,
                                              UG_Model model, int32_t num_outputs, void* user,
                                              void (*destroy)(void*), UG_Status* status) {
  return NewFunction(__func__, name, implementation_or_null, model, num_outputs, {user, destroy},
                     status);
}

UG_Function* UG_NewVariadicFunction(const char* name, const char* implementation_or_null,
                                    UG_VariadicModel model, void* user, void (*destroy)(void*),
                                    UG_Status* status) {
  return NewVariadic(__func__, name, implementation_or_null, model, {user, destroy}, false, status);
}

UG_Function* UG_NewCustomGradientFunction(const char* name, const char* implementation_or_null,
                                          UG_VariadicModel model, void* user,
                                          void (*destroy)(void*), UG_Status* status) {
  return NewVariadic(__func__, name, implementation_or_null, model, {user, destroy}, true, status);
}

UG_Function* UG_WithKey(UG_Function* function, const void* key, size_t key_bytes,
                        UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithKey", {{"function", function}}));
    if (key_bytes > 0) UG_RETURN_IF_ERROR(NotNull("UG_WithKey", {{"key", key}}));
    if (key_bytes > INT32_MAX) {
      return InvalidArgument("UG_WithKey: key_bytes is ", key_bytes, ", above ", INT32_MAX);
    }
    const auto* const bytes = static_cast<const char*>(key);
    return HandOver(New<Function>(*Unwrap(function), std::string(bytes, bytes + key_bytes)).Leak());
  });
}

UG_Code UG_Call(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                int32_t num_inputs, UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  return Call(__func__, ctx, function, inputs, num_inputs, nullptr, outputs, num_outputs, status);
}

UG_Code UG_CallTaking(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                      int32_t num_inputs, const int32_t* taken, int32_t num_taken,
                      UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  // The results wait here until the inputs are released, since `outputs` may be the same array.
  std::vector<UG_Tensor*> results;
  UG_Code code = UG_OK;
  {
    const Taking taking(inputs, num_inputs, taken, num_taken);
    code = Guard(status, [&] {
      if (outputs != nullptr && num_outputs > 0) results.resize(num_outputs);
      return OkStatus();
    });
    if (code == UG_OK) {
      code = Call(__func__, ctx, function, inputs, num_inputs, &taking, results.data(), num_outputs,
                  status);
    }
  }
  Clear(outputs, num_outputs);
  std::ranges::copy(results, outputs);
  return code;
}

UG_Results* UG_CallVariadic(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                            int32_t num_inputs, UG_Status* status) {
  return CallVariadic(__func__, ctx, function, inputs, num_inputs, nullptr, status);
}

UG_Results* UG_CallVariadicTaking(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                                  int32_t num_inputs, const int32_t* taken, int32_t num_taken,
                                  UG_Status* status) {
  const Taking taking(inputs, num_inputs, taken, num_taken);
  return CallVariadic(__func__, ctx, function, inputs, num_inputs, &taking, status);
}

UG_Buffer* UG_DescribePlan(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                           int32_t num_inputs, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_DescribePlan", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_DescribePlan", {{"function", function}}));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors("UG_DescribePlan", "inputs", inputs, num_inputs, arguments));
    const Ref<UG_Context> alive(ctx);  // The model may delete it.
    const Ref<const Function> callee(Unwrap(function));
    UG_ASSIGN_OR_RETURN(const Closure closure, callee->Trace(*ctx->context, SpecsOf(arguments)));
    Op call = CallOf(closure.graph, callee->runtime());
    call.set_device(ctx->device);
    UG_ASSIGN_OR_RETURN(std::string text, DescribeCall(ctx->context->evaluator(), call,
                                                       WithCaptures(arguments, closure)));
    return new UG_Buffer{std::move(text)};
  });
}

const char* UG_FunctionName(const UG_Function* function) {
  return Live(__func__, function) != nullptr ? Unwrap(function)->name().c_str() : nullptr;
}

int32_t UG_FunctionNumOutputs(const UG_Function* function) {
  return Live(__func__, function) != nullptr ? Unwrap(function)->num_outputs() : -1;
}

UG_Function* UG_RetainFunction(UG_Function* function) {
  if (Live(__func__, function) == nullptr) return nullptr;
  Unwrap(function)->Retain();
  return ledger::IsToken(function) ? HandOver(Unwrap(function)) : function;
}

void UG_DeleteFunction(UG_Function* function) {
  if (const Function* owned = Unwrap(Surrender(__func__, function))) owned->Release();
}

UG_Context* UG_NewTracingContext(const char* function_name, const char* implementation_or_null,
                                 UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(NotNull("UG_NewTracingContext", {{"function_name", function_name}}));
    UG_ASSIGN_OR_RETURN(const TracingImplementation* const chosen, Choose(implementation_or_null));
    if (implementation_or_null != nullptr && !chosen->traces) {
      return InvalidArgument("UG_NewTracingContext: '", chosen->name, "' builds no graph");
    }
    Ref<GraphBuilder> builder = New<GraphBuilder>(function_name, *NewEvaluator());
    builder->NameNodes();
    UG_Context* const handle = NewChild(nullptr, std::move(builder), UG_Context::Kind::kTracing);
    handle->runtime = chosen->runtime;
    return handle;
  });
}

UG_Tensor* UG_AddParameter(UG_Context* ctx, const char* name_or_null, UG_DataType dtype,
                           const int64_t* dims, int32_t rank, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_AddParameter", ctx));
    UG_RETURN_IF_ERROR(builder->RequireOpen("UG_AddParameter"));
    UG_ASSIGN_OR_RETURN(const DType type, ReadDType("UG_AddParameter", dtype, kAnyDType));
    UG_ASSIGN_OR_RETURN(const Shape shape, ReadShape("UG_AddParameter", dims, rank, true));
    if (type == DType::kVariant && !shape.MayHaveRank(0)) {
      return InvalidArgument("UG_AddParameter: a list is a scalar, not ", shape);
    }
    std::string name = ctx->name_scope;
    if (name_or_null != nullptr) {
      UG_RETURN_IF_ERROR(CheckNodeName("UG_AddParameter", name_or_null));
      name += name_or_null;
      if (builder->HasNode(name)) {
        return absl::AlreadyExistsError(
            Message("UG_AddParameter: a node is named '", name, "' already"));
      }
    }
    return ctx->Give(
        builder->AddParameter({type, type == DType::kVariant ? Shape() : shape}, std::move(name)));
  });
}

UG_Function* UG_FinalizeFunction(UG_Context* ctx, UG_Tensor* const* outputs, int32_t num_outputs,
                                 UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_FinalizeFunction", ctx));
    TensorPointers results;
    UG_RETURN_IF_ERROR(ReadTensors("UG_FinalizeFunction", "outputs", outputs, num_outputs, results,
                                   Nulls::kAllowed));
    UG_ASSIGN_OR_RETURN(Closure closure, builder->Finish(results));
    return HandOver(New<Function>(std::move(closure), ctx->runtime).Leak());
  });
}

}  // extern "C"
}  // namespace ug::c
