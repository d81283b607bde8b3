#include "c_api/callback.h"

#include <cxxabi.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "core/platform/float_mode.h"

namespace ug::c {
namespace {

using Handles = absl::InlinedVector<UG_Tensor*, 8, PoolAllocator<UG_Tensor*>>;

}  // namespace

void CallOut(absl::FunctionRef<void()> code) {
  const DefaultFloatMode outer;  // A destructor may run outside any Guard.
  const CallersFloatMode mode;
  try {
    code();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

std::vector<UG_Tensor*> Lend(Lease& lease, const Outputs& tensors) {
  std::vector<UG_Tensor*> handles;
  for (const TensorRef& tensor : tensors) handles.push_back(lease.Lend(tensor.get()));
  return handles;
}

Status RunInScope(Context& context, int num_outputs, Outputs& outputs,
                  absl::FunctionRef<void(UG_Context*, UG_Tensor**, UG_Status*)> callback) {
  const auto scope =
      New<UG_Context>(UG_Context::Kind::kCallbackScope, Ref<Context>(&context), nullptr);
  const absl::Cleanup close = [&] { scope->Close(); };
  Handles results(num_outputs);
  UG_Status status;
  Lease lease;
  UG_Context* const lent = lease.Lend(scope.get());
  CallOut([&] { callback(lent, results.data(), &status); });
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
