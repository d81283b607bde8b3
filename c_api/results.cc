#include "c_api/results.h"

#include <memory>

namespace ug::c {
namespace {

UG_Code SetDerivative(const char* function, UG_Results* results, const char* name, UG_Model model,
                      bool for_tangents, UserPointer pointer, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(
        NotNull(function, {{"results", results}, {name, reinterpret_cast<void*>(model)}}));
    results->backward_user = Share(std::move(pointer));
    results->backward = model;
    results->for_tangents = for_tangents;
    return OkStatus();
  });
}

}  // namespace

StatusOr<UG_Results*> RunForResults(const char* function, UG_Context* ctx,
                                    absl::FunctionRef<Status(Context&, UG_Results&)> run) {
  const Ref<UG_Context> alive(ctx);
  auto results = std::make_unique<UG_Results>();
  UG_RETURN_IF_ERROR(run(*ctx->context, *results));
  UG_RETURN_IF_ERROR(CheckContext(function, ctx));
  return results.release();
}

extern "C" {

UG_Code UG_SetResults(UG_Results* results, UG_Tensor* const* tensors, int32_t count,
                      UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetResults", {{"results", results}}));
    TensorPointers given;
    UG_RETURN_IF_ERROR(
        ReadTensors("UG_SetResults", "tensors", tensors, count, given, Nulls::kAllowed));
    results->tensors = Outputs(given.begin(), given.end());
    results->set = true;
    return OkStatus();
  });
}

UG_Code UG_SetResultsNote(UG_Results* results, void* user, void (*destroy)(void*),
                          UG_Status* status) {
  UserPointer pointer(user, destroy);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetResultsNote", {{"results", results}}));
    results->note = Share(std::move(pointer));
    return OkStatus();
  });
}

UG_Code UG_SetResultsGradient(UG_Results* results, UG_Model backward, void* user,
                              void (*destroy)(void*), UG_Status* status) {
  return SetDerivative(__func__, results, "backward", backward, false, {user, destroy}, status);
}

UG_Code UG_SetResultsJvp(UG_Results* results, UG_Model rule, void* user, void (*destroy)(void*),
                         UG_Status* status) {
  return SetDerivative(__func__, results, "rule", rule, true, {user, destroy}, status);
}

int32_t UG_NumResults(const UG_Results* results) {
  return Live(__func__, results) != nullptr ? static_cast<int32_t>(results->tensors.size()) : -1;
}

UG_Code UG_GetResults(UG_Context* ctx, const UG_Results* results, UG_Tensor** outputs,
                      int32_t num_outputs, UG_Status* status) {
  Clear(outputs, num_outputs);
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(CheckContext("UG_GetResults", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_GetResults", {{"results", results}}));
    UG_RETURN_IF_ERROR(CheckArray("UG_GetResults", "outputs", outputs, num_outputs));
    if (results->tensors.size() != num_outputs) {
      return InvalidArgument("UG_GetResults: there are ", results->tensors.size(),
                             " results, but num_outputs is ", num_outputs);
    }
    Outputs tensors = results->tensors;
    ctx->Give(tensors, outputs);
    return OkStatus();
  });
}

void* UG_ResultsNote(const UG_Results* results) {
  if (Live(__func__, results) == nullptr || !results->note) return nullptr;
  return static_cast<const Box<UserPointer>&>(*results->note).value.get();
}

void UG_DeleteResults(UG_Results* results) {
  if (Live(__func__, results) != nullptr && !results->lent) Delete(__func__, results);
}

}  // extern "C"
}  // namespace ug::c
