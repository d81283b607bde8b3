#include "unigrad/function.h"

#include "backends/eager/eager_context.h"
#include "backends/executor/executor.h"
#include "c_api/callback.h"
#include "core/graph/function.h"
#include "core/graph/names.h"
#include "core/graph/tracing.h"
#include "core/process/limits.h"

namespace ug::c {
namespace {

StatusOr<const TracingImplementation*> Choose(const char* name_or_null) {
  Initialize();
  if (name_or_null == nullptr) return &DefaultTracingImplementation();
  return FindTracingImplementation(name_or_null);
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
    const auto run = [model, num_outputs, kept = Share(std::move(pointer))](
                         Context& context, Inputs inputs, Outputs& outputs) {
      return RunModel(model, kept->value.get(), context, inputs, num_outputs, outputs);
    };
    return HandOver(New<Function>(name, num_outputs, run, chosen->traces, chosen->runtime).Leak());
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

UG_Code UG_Call(UG_Context* ctx, UG_Function* function, UG_Tensor* const* inputs,
                int32_t num_inputs, UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  Clear(outputs, num_outputs);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_Call", ctx));
    UG_RETURN_IF_ERROR(
        CheckApart("UG_Call", {"outputs", outputs, num_outputs}, {{"inputs", inputs, num_inputs}}));
    UG_RETURN_IF_ERROR(CheckOutputs("UG_Call", "function", function, outputs, num_outputs));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors("UG_Call", "inputs", inputs, num_inputs, arguments));
    return RunAndGive("UG_Call", ctx, outputs, [&](Context& context, Outputs& results) {
      return Ref<const Function>(Unwrap(function))->Call(context, arguments, results);
    });
  });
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
    UG_ASSIGN_OR_RETURN(const Ref<const Graph> delegated,
                        callee->DelegatedGraph(*ctx->context, arguments));
    if (delegated) return new UG_Buffer{ToString(*delegated)};
    UG_ASSIGN_OR_RETURN(const Closure closure, callee->Trace(*ctx->context, SpecsOf(arguments)));
    UG_ASSIGN_OR_RETURN(std::string text,
                        DescribePlan(static_cast<EagerContext&>(ctx->context->host()),
                                     *closure.graph, WithCaptures(arguments, closure)));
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
    Ref<GraphBuilder> builder =
        New<GraphBuilder>(function_name, *New<EagerContext>(EagerOptions{.threads = 1}));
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
