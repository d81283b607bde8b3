#include "unigrad/context.h"

#include <algorithm>

#include "backends/eager/eager_context.h"
#include "backends/pjrt/device.h"
#include "c_api/callback.h"
#include "c_api/checks.h"
#include "c_api/handles.h"
#include "c_api/options.h"
#include "core/base/limits.h"
#include "core/context/device.h"
#include "core/graph/names.h"
#include "core/transforms/reverse/tape.h"
#include "unigrad/tape.h"

struct UG_Cancellation {
  const ug::Ref<ug::Cancellation> request = ug::New<ug::Cancellation>();
};
UG_TRACK_HANDLES(UG_Cancellation);

namespace ug::c {
namespace {

// Far enough to mean "never", and near enough not to overflow the clock.
constexpr double kLongestSeconds = 1e9;

StatusOr<std::chrono::nanoseconds> ReadDuration(const char* function, double seconds) {
  if (!(seconds >= 0)) return InvalidArgument(function, ": seconds is ", seconds);
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, kLongestSeconds)));
}

}  // namespace

StatusOr<UG_Context*> NewControlled(const char* function, UG_Context* parent, RunControl control) {
  UG_RETURN_IF_ERROR(CheckContext(function, parent));
  Evaluator& evaluator = parent->context->evaluator();
  if (parent->context.get() != &evaluator) {
    return InvalidArgument(function,
                           ": parent must be an eager context or a scope over one; put "
                           "tapes and devices on top of the result");
  }
  return NewChild(parent, evaluator.With(std::move(control)));
}

extern "C" {

UG_ContextOptions* UG_NewContextOptions(UG_Status* status) {
  return GuardNew<UG_ContextOptions>(status, [] { return new UG_ContextOptions; });
}

void UG_DeleteContextOptions(UG_ContextOptions* options) { Delete(__func__, options); }

UG_Code UG_SetThreadCount(UG_ContextOptions* options, int32_t count, UG_Status* status) {
  return SetOption(__func__, {"options", options}, count, {0, kMaxThreads}, status,
                   [&] { options->eager.threads = count; });
}

UG_Code UG_SetDeviceCount(UG_ContextOptions* options, int32_t count, UG_Status* status) {
  return SetOption(__func__, {"options", options}, count, {1, kMaxDevices}, status,
                   [&] { options->eager.devices = count; });
}

UG_Code UG_SetCheckNumerics(UG_ContextOptions* options, int32_t enabled, UG_Status* status) {
  return SetOption(__func__, {"options", options}, enabled, {}, status,
                   [&] { options->eager.check_numerics = enabled != 0; });
}

UG_Code UG_SetOptimization(UG_ContextOptions* options, int32_t enabled, UG_Status* status) {
  return SetOption(__func__, {"options", options}, enabled, {}, status,
                   [&] { options->eager.optimize = enabled != 0; });
}

UG_Context* UG_NewEagerContext(const UG_ContextOptions* or_null, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckLive("UG_NewEagerContext", "options", or_null));
    return NewChild(nullptr,
                    New<EagerContext>(or_null != nullptr ? or_null->eager : EvaluatorOptions()));
  });
}

UG_Context* UG_NewScope(UG_Context* parent, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_NewScope", parent));
    return NewChild(parent, parent->context, UG_Context::Kind::kScope);
  });
}

UG_Context* UG_NewUnscoped(UG_Context* parent, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_NewUnscoped", parent));
    UG_Context* child = NewChild(parent, parent->context);
    child->gives_to_scope = false;
    return child;
  });
}

UG_Context* UG_WithDevice(UG_Context* parent, const char* device, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_WithDevice", parent));
    UG_RETURN_IF_ERROR(NotNull("UG_WithDevice", {{"device", device}}));
    const std::optional<int> index = ParseDevice(device);
    if (!index) {
      return InvalidArgument(
          "UG_WithDevice: unknown device '", device,
          "'; devices are named /cpu:0, /cpu:1, ..., and a plug-in's /gpu:0 or /xla:0");
    }
    // A graph can run in any context, so for a trace only the run can tell.
    const EvaluatorOptions& options = parent->context->evaluator().options();
    const bool eager = parent->context->trace() == nullptr;
    if (eager && IsPluginDevice(*index)) {
      UG_RETURN_IF_ERROR(pjrt::FindDevice(options, *index).status());
    } else if (eager && *index >= options.devices) {
      return InvalidArgument("UG_WithDevice: unknown device '", device, "'; the context has ",
                             options.devices);
    }
    UG_Context* child = NewChild(parent, WithDevice(*parent->context, *index));
    child->device = child->tape_device = *index;
    return child;
  });
}

UG_Context* UG_WithNameScope(UG_Context* parent, const char* name, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_WithNameScope", parent));
    UG_RETURN_IF_ERROR(NotNull("UG_WithNameScope", {{"name", name}}));
    UG_RETURN_IF_ERROR(CheckNodeName("UG_WithNameScope", name));
    std::string prefix = parent->name_scope + name + "/";
    UG_Context* child = NewChild(parent, WithNameScope(*parent->context, name));
    child->name_scope = std::move(prefix);
    return child;
  });
}

UG_Cancellation* UG_NewCancellation(UG_Status* status) {
  return GuardNew<UG_Cancellation>(status, [] { return new UG_Cancellation; });
}

void UG_Cancel(UG_Cancellation* cancellation) {
  if (ledger::Enabled() && !ledger::MayBeLive(__func__, cancellation)) return;
  if (cancellation != nullptr) cancellation->request->requested = true;
}

void UG_DeleteCancellation(UG_Cancellation* cancellation) { Delete(__func__, cancellation); }

UG_Context* UG_WithCancellation(UG_Context* parent, UG_Cancellation* cancellation,
                                UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithCancellation", {{"cancellation", cancellation}}));
    return NewControlled("UG_WithCancellation", parent, {.cancellation = cancellation->request});
  });
}

UG_Context* UG_WithDeadline(UG_Context* parent, double seconds, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_ASSIGN_OR_RETURN(const auto wait, ReadDuration("UG_WithDeadline", seconds));
    return NewControlled("UG_WithDeadline", parent,
                         {.deadline = std::chrono::steady_clock::now() + wait});
  });
}

UG_Context* UG_WithPolling(UG_Context* parent, double seconds, UG_Poll poll, void* user,
                           void (*destroy)(void*), UG_Status* status) {
  UserPointer pointer(user, destroy);
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(NotNull("UG_WithPolling", {{"poll", reinterpret_cast<void*>(poll)}}));
    UG_ASSIGN_OR_RETURN(const auto interval, ReadDuration("UG_WithPolling", seconds));
    const auto check = [poll, kept = Share(std::move(pointer))] {
      UG_Status verdict;
      CallOut([&] { poll(kept->value.get(), &verdict); });
      return FromC(verdict);
    };
    return NewControlled("UG_WithPolling", parent, {.check = New<PeriodicCheck>(interval, check)});
  });
}

int32_t UG_IsTracing(const UG_Context* ctx) {
  return Live(__func__, ctx) != nullptr && ctx->context->trace() != nullptr;
}

int32_t UG_IsTracked(const UG_Context* ctx, const UG_Tensor* tensor) {
  if (Live(__func__, ctx) == nullptr || Live(__func__, tensor) == nullptr) return 0;
  auto* const value = const_cast<Tensor*>(Unwrap(tensor));
  // No tape has seen a tensor that has no identity.
  if (!IsInexact(value->dtype()) || value->identity().load(std::memory_order_relaxed) == 0)
    return 0;
  const Op read(Def<"Identity">());
  for (auto* wrapper = dynamic_cast<Wrapper*>(ctx->context.get()); wrapper != nullptr;
       wrapper = dynamic_cast<Wrapper*>(&wrapper->parent())) {
    const auto* tracker = dynamic_cast<const Tracker*>(wrapper);
    if (tracker != nullptr && tracker->Records(read, {value})) return 1;
  }
  return 0;
}

void UG_DeleteContext(UG_Context* ctx) {
  if (Surrender(__func__, ctx) == nullptr || ctx->kind == UG_Context::Kind::kCallbackScope) return;
  ctx->Close();
  ctx->Release();
}

}  // extern "C"
}  // namespace ug::c
