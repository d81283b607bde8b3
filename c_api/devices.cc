#include "unigrad/devices.h"

#include "backends/pjrt/device.h"
#include "c_api/checks.h"
#include "c_api/handles.h"
#include "c_api/options.h"
#include "core/context/device.h"

namespace ug::c {

extern "C" {

UG_Code UG_SetPjrtPlugin(UG_ContextOptions* options, const char* path, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetPjrtPlugin", {{"options", options}, {"path", path}}));
    options->eager.pjrt_plugin = Share<std::string>(path);
    return OkStatus();
  });
}

UG_Code UG_SetProgramCache(UG_ContextOptions* options, const char* folder, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SetProgramCache", {{"options", options}, {"folder", folder}}));
    options->eager.program_cache = Share<std::string>(folder);
    return OkStatus();
  });
}

UG_Code UG_SetTensorFloat32(UG_ContextOptions* options, int32_t enabled, UG_Status* status) {
  return SetOption(__func__, {"options", options}, enabled, {}, status,
                   [&] { options->eager.tensor_float_32 = enabled != 0; });
}

UG_Buffer* UG_ListDevices(const UG_Context* ctx, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_ListDevices", ctx));
    const EvaluatorOptions& options = ctx->context->evaluator().options();
    std::string lines;
    for (int i = 0; i < options.devices; ++i) absl::StrAppend(&lines, DeviceName(i), "\thost\n");
    if (!pjrt::PluginPath(options).empty()) {
      UG_ASSIGN_OR_RETURN(const auto devices, pjrt::DevicesOf(options));
      for (const pjrt::Device* device : devices) {
        absl::StrAppend(&lines, device->name(), "\t", device->kind(), "\n");
      }
    }
    return new UG_Buffer{std::move(lines)};
  });
}

const char* UG_TensorDevice(const UG_Tensor* tensor) {
  if (Live(__func__, tensor) == nullptr || Unwrap(tensor)->trace() != nullptr) return nullptr;
  const pjrt::Device* device = pjrt::Device::Of(*Unwrap(tensor));
  return device != nullptr ? device->name().c_str() : "/cpu:0";
}

int64_t UG_BytesToDevices(void) { return pjrt::CountedTransfers().to_devices; }

int64_t UG_BytesFromDevices(void) { return pjrt::CountedTransfers().to_host; }

}  // extern "C"
}  // namespace ug::c
