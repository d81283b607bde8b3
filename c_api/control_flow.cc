#include "unigrad/control_flow.h"

#include "c_api/checks.h"
#include "c_api/handles.h"
#include "c_api/results.h"
#include "core/function/function.h"
#include "core/graph/control_flow.h"

struct UG_LoopOptions {
  ug::LoopOptions loop;
};
UG_TRACK_HANDLES(UG_LoopOptions);

namespace ug::c {
namespace {

auto Calling(UG_Function* function) {
  return [callee = Ref<const Function>(Unwrap(function))](Context& context, Inputs inputs,
                                                          Outputs& outputs) {
    return callee->Call(context, inputs, outputs);
  };
}

// The same for a call that has room for exactly `count` outputs.
auto Calling(const char* caller, const char* name, UG_Function* function, int32_t count) {
  return [=, callee = Ref<const Function>(Unwrap(function))](Context& context, Inputs inputs,
                                                             Outputs& outputs) -> Status {
    UG_RETURN_IF_ERROR(callee->Call(context, inputs, outputs));
    return CheckCount(caller, name, *callee, outputs.size(), count);
  };
}

StatusOr<LoopOptions> OptionsOf(const char* function, const UG_LoopOptions* options_or_null) {
  UG_RETURN_IF_ERROR(CheckLive(function, "options", options_or_null));
  return options_or_null != nullptr ? options_or_null->loop : LoopOptions();
}

}  // namespace

extern "C" {

UG_LoopOptions* UG_NewLoopOptions(UG_Status* status) {
  return GuardNew<UG_LoopOptions>(status, [] { return new UG_LoopOptions; });
}

void UG_DeleteLoopOptions(UG_LoopOptions* options) { Delete(__func__, options); }

UG_Code UG_SetMaxTrips(UG_LoopOptions* options, int64_t count, UG_Status* status) {
  return SetOption(__func__, {"options", options}, count, {.least = -1}, status,
                   [&] { options->loop.max_trips = count; });
}

UG_Code UG_SetCheckpointInterval(UG_LoopOptions* options, int64_t trips, UG_Status* status) {
  return SetOption(__func__, {"options", options}, trips, {.least = 0}, status,
                   [&] { options->loop.checkpoint_every = trips; });
}

UG_Code UG_While(UG_Context* ctx, UG_Function* condition, UG_Function* body,
                 UG_Tensor* const* variables, int32_t num_variables, UG_Tensor** outputs,
                 const UG_LoopOptions* options_or_null, UG_Status* status) {
  Clear(outputs, num_variables);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_While", ctx));
    UG_RETURN_IF_ERROR(CheckApart("UG_While", {"outputs", outputs, num_variables},
                                  {{"variables", variables, num_variables}}));
    UG_RETURN_IF_ERROR(NotNull("UG_While", {{"condition", condition}}));
    TensorPointers initial;
    UG_RETURN_IF_ERROR(ReadTensors("UG_While", "variables", variables, num_variables, initial));
    UG_RETURN_IF_ERROR(CheckOutputs("UG_While", "body", body, outputs, num_variables));
    UG_ASSIGN_OR_RETURN(const LoopOptions options, OptionsOf("UG_While", options_or_null));
    return RunAndGive("UG_While", ctx, outputs, [&](Context& context, Outputs& results) {
      return While(context, Calling(condition), Calling(body), initial, options, results);
    });
  });
}

UG_Code UG_If(UG_Context* ctx, UG_Tensor* condition, UG_Function* then_branch,
              UG_Function* else_branch, UG_Tensor* const* inputs, int32_t num_inputs,
              UG_Tensor** outputs, int32_t num_outputs, UG_Status* status) {
  Clear(outputs, num_outputs);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_If", ctx));
    UG_RETURN_IF_ERROR(
        CheckApart("UG_If", {"outputs", outputs, num_outputs}, {{"inputs", inputs, num_inputs}}));
    UG_RETURN_IF_ERROR(NotNull("UG_If", {{"condition", condition}}));
    UG_RETURN_IF_ERROR(CheckOutputs("UG_If", "then_branch", then_branch, outputs, num_outputs));
    UG_RETURN_IF_ERROR(CheckOutputs("UG_If", "else_branch", else_branch, outputs, num_outputs));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors("UG_If", "inputs", inputs, num_inputs, arguments));
    return RunAndGive("UG_If", ctx, outputs, [&](Context& context, Outputs& results) {
      return If(context, *Unwrap(condition),
                Calling("UG_If", "then_branch", then_branch, num_outputs),
                Calling("UG_If", "else_branch", else_branch, num_outputs), arguments, results);
    });
  });
}

UG_Results* UG_IfVariadic(UG_Context* ctx, UG_Tensor* condition, UG_Function* then_branch,
                          UG_Function* else_branch, UG_Tensor* const* inputs, int32_t num_inputs,
                          UG_Status* status) {
  return GuardNew<UG_Results>(status, [&]() -> StatusOr<UG_Results*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_IfVariadic", ctx));
    UG_RETURN_IF_ERROR(NotNull(
        "UG_IfVariadic",
        {{"condition", condition}, {"then_branch", then_branch}, {"else_branch", else_branch}}));
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadTensors("UG_IfVariadic", "inputs", inputs, num_inputs, arguments));
    return RunForResults("UG_IfVariadic", ctx, [&](Context& context, UG_Results& results) {
      return If(context, *Unwrap(condition), Calling(then_branch), Calling(else_branch), arguments,
                results.tensors);
    });
  });
}

UG_Code UG_Scan(UG_Context* ctx, UG_Function* body, UG_Tensor* const* carries, int32_t num_carries,
                UG_Tensor* const* sequences, int32_t num_sequences, UG_Tensor** outputs,
                int32_t num_outputs, const UG_LoopOptions* options_or_null, UG_Status* status) {
  Clear(outputs, num_outputs);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_Scan", ctx));
    UG_RETURN_IF_ERROR(
        CheckApart("UG_Scan", {"outputs", outputs, num_outputs},
                   {{"carries", carries, num_carries}, {"sequences", sequences, num_sequences}}));
    UG_RETURN_IF_ERROR(CheckOutputs("UG_Scan", "body", body, outputs, num_outputs));
    TensorPointers inputs;
    UG_RETURN_IF_ERROR(ReadTensors("UG_Scan", "carries", carries, num_carries, inputs));
    UG_RETURN_IF_ERROR(ReadTensors("UG_Scan", "sequences", sequences, num_sequences, inputs));
    UG_ASSIGN_OR_RETURN(const LoopOptions options, OptionsOf("UG_Scan", options_or_null));
    return RunAndGive("UG_Scan", ctx, outputs, [&](Context& context, Outputs& results) {
      return Scan(context, Calling("UG_Scan", "body", body, num_outputs), inputs, num_carries,
                  options, results);
    });
  });
}

UG_Results* UG_ScanVariadic(UG_Context* ctx, UG_Function* body, UG_Tensor* const* carries,
                            int32_t num_carries, UG_Tensor* const* sequences, int32_t num_sequences,
                            const UG_LoopOptions* options_or_null, UG_Status* status) {
  return GuardNew<UG_Results>(status, [&]() -> StatusOr<UG_Results*> {
    constexpr const char* kName = "UG_ScanVariadic";
    UG_RETURN_IF_ERROR(CheckContext(kName, ctx));
    UG_RETURN_IF_ERROR(NotNull(kName, {{"body", body}}));
    TensorPointers inputs;
    UG_RETURN_IF_ERROR(ReadTensors(kName, "carries", carries, num_carries, inputs));
    UG_RETURN_IF_ERROR(ReadTensors(kName, "sequences", sequences, num_sequences, inputs));
    UG_ASSIGN_OR_RETURN(const LoopOptions options, OptionsOf(kName, options_or_null));
    return RunForResults(kName, ctx, [&](Context& context, UG_Results& results) {
      return Scan(context, Calling(body), inputs, num_carries, options, results.tensors);
    });
  });
}

}  // extern "C"
}  // namespace ug::c
