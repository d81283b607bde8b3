#include "c_api/callback.h"

#include "absl/cleanup/cleanup.h"

namespace ug::c {
namespace {

constexpr int kMaxCallbackDepth = 256;

// Callbacks nest on one stack, whichever threads the caller's own tasks move between.
thread_local int callback_depth = 0;

using Handles = absl::InlinedVector<UG_Tensor*, 8, PoolAllocator<UG_Tensor*>>;

}  // namespace

Status RunInScope(Context& context, int num_outputs, Outputs& outputs,
                  absl::FunctionRef<void(UG_Context*, UG_Tensor**, UG_Status*)> callback) {
  if (callback_depth >= kMaxCallbackDepth) {
    return absl::ResourceExhaustedError(
        Message("callbacks nest more than ", kMaxCallbackDepth, " deep; is a function recursive?"));
  }
  const auto scope =
      New<UG_Context>(UG_Context::Kind::kCallbackScope, Ref<Context>(&context), nullptr);
  ++callback_depth;
  const absl::Cleanup close = [&] {
    --callback_depth;
    scope->Close();
  };
  Handles results(num_outputs);
  UG_Status status;
  Lease lease;
  callback(lease.Lend(scope.get()), results.data(), &status);
  UG_RETURN_IF_ERROR(FromC(status));
  for (UG_Tensor* result : results) {
    UG_RETURN_IF_ERROR(CheckLive("a callback", "an output", result));
    outputs.emplace_back(Unwrap(result));
  }
  return OkStatus();
}

Status RunModel(UG_Model model, void* user, Context& context, Inputs inputs, int num_outputs,
                Outputs& outputs) {
  Handles arguments;
  Lease lease;
  for (Tensor* input : inputs) arguments.push_back(lease.Lend(input));
  return RunInScope(context, num_outputs, outputs,
                    [&](UG_Context* scope, UG_Tensor** results, UG_Status* status) {
                      model(scope, arguments.data(), static_cast<int32_t>(arguments.size()),
                            results, num_outputs, user, status);
                    });
}

}  // namespace ug::c
