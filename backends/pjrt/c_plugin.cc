// The plug-in over PJRT's C interface.

#include <dlfcn.h>
#include <pjrt_c_api.h>

#include <cstring>
#include <filesystem>
#include <map>

#include "backends/pjrt/compile_options.h"
#include "backends/pjrt/plugin.h"
#include "core/platform/cpus.h"
#include "core/platform/fork.h"

// Calls PJRT_`name` with these fields of its arguments, and gives those back with its results.
#define UG_PJRT(api, name, ...)        \
  (api).Call((api).table->PJRT_##name, \
             PJRT_##name##_Args{.struct_size = PJRT_##name##_Args_STRUCT_SIZE, __VA_ARGS__})

namespace ug::pjrt {
namespace {

struct Api {
  template <typename Arguments>
  StatusOr<Arguments> Call(PJRT_Error* (*function)(Arguments*), Arguments arguments) const {
    // The plug-in's threads are gone in a child, and a call would wait for them.
    if (ForkCount() != fork_count) {
      return absl::FailedPreconditionError(
          "the PJRT plug-in does not work in a process that was forked after loading it");
    }
    PJRT_Error* const error = function(&arguments);
    if (error == nullptr) return arguments;
    PJRT_Error_GetCode_Args code = {.struct_size = PJRT_Error_GetCode_Args_STRUCT_SIZE,
                                    .error = error,
                                    .code = PJRT_Error_Code_UNKNOWN};
    PJRT_Error_Message_Args text = {.struct_size = PJRT_Error_Message_Args_STRUCT_SIZE,
                                    .error = error};
    PJRT_Error_Destroy_Args end = {.struct_size = PJRT_Error_Destroy_Args_STRUCT_SIZE,
                                   .error = error};
    table->PJRT_Error_GetCode(&code);
    table->PJRT_Error_Message(&text);
    Status status(static_cast<absl::StatusCode>(code.code),
                  "the PJRT plug-in says: " + std::string(text.message, text.message_size));
    table->PJRT_Error_Destroy(&end);
    return status;
  }

  // Waits for the event, and deletes it.
  Status Finish(PJRT_Event* event) const {
    const Status status = UG_PJRT(*this, Event_Await, .event = event).status();
    UG_PJRT(*this, Event_Destroy, .event = event).IgnoreError();
    return status;
  }

  const PJRT_Api* table;
  int fork_count = ForkCount();
  bool on_cpu = false;  // Whether the host can address its buffers.
};

PJRT_Buffer_Type BufferTypeOf(DType dtype) {
  // Each class has its sizes in a row, each twice the one before.
  const auto sized = [&](PJRT_Buffer_Type first, size_t bytes) {
    return static_cast<PJRT_Buffer_Type>(first + __builtin_ctzl(SizeOf(dtype) / bytes));
  };
  switch (InfoOf(dtype).kind) {
    case DTypeClass::kBool:
      return PJRT_Buffer_Type_PRED;
    case DTypeClass::kUnsigned:
      return sized(PJRT_Buffer_Type_U8, 1);
    case DTypeClass::kSigned:
      return sized(PJRT_Buffer_Type_S8, 1);
    case DTypeClass::kFloat:
      return sized(PJRT_Buffer_Type_F16, 2);
    case DTypeClass::kBrain:
      return PJRT_Buffer_Type_BF16;
    case DTypeClass::kComplex:
      return sized(PJRT_Buffer_Type_C64, 8);
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  ThrowUnhandled(dtype);
}

struct CBuffer final : Buffer {
  explicit CBuffer(const Api& plugin_api) : api(plugin_api) {}
  ~CBuffer() override {
    if (handle != nullptr) UG_PJRT(api, Buffer_Destroy, .buffer = handle).IgnoreError();
    if (returned != nullptr) api.Finish(returned).IgnoreError();
  }

  Status CopyToHost(std::byte* destination, size_t bytes) const override {
    if (bytes == 0) return OkStatus();
    if (!api.on_cpu) {
      UG_ASSIGN_OR_RETURN(const auto copy, UG_PJRT(api, Buffer_ToHostBuffer, .src = handle,
                                                   .dst = destination, .dst_size = bytes));
      return api.Finish(copy.event);
    }
    // Many times quicker for a small buffer, since no other thread has a part in it.
    UG_ASSIGN_OR_RETURN(const auto ready, UG_PJRT(api, Buffer_ReadyEvent, .buffer = handle));
    UG_RETURN_IF_ERROR(api.Finish(ready.event));
    UG_ASSIGN_OR_RETURN(const auto memory,
                        UG_PJRT(api, Buffer_OpaqueDeviceMemoryDataPointer, .buffer = handle));
    std::memcpy(destination, memory.device_memory_ptr, bytes);
    return OkStatus();
  }
  bool borrows() const override { return returned != nullptr; }

  const Api& api;
  PJRT_Buffer* handle = nullptr;
  // The host tensor that the plug-in may read, until this event.
  Ref<const Tensor> lender;
  PJRT_Event* returned = nullptr;
};

struct CProgram final : Program {
  CProgram(const Api& plugin_api, PJRT_LoadedExecutable* loaded)
      : api(plugin_api), handle(loaded) {}
  ~CProgram() override {
    UG_PJRT(api, LoadedExecutable_Destroy, .executable = handle).IgnoreError();
  }

  StatusOr<Buffers> Run(absl::Span<const Buffer* const> arguments,
                        size_t num_results) const override {
    std::vector<PJRT_Buffer*> inputs, outputs(num_results);
    for (const Buffer* argument : arguments) {
      inputs.push_back(static_cast<const CBuffer*>(argument)->handle);
    }
    Buffers results(num_results);
    for (auto& result : results) result = std::make_unique<CBuffer>(api);
    PJRT_Buffer* const* const input_list = inputs.data();
    PJRT_Buffer** const output_list = outputs.data();
    PJRT_ExecuteOptions options = {.struct_size = PJRT_ExecuteOptions_STRUCT_SIZE};
    PJRT_Event* done = nullptr;
    UG_RETURN_IF_ERROR(UG_PJRT(api, LoadedExecutable_Execute, .executable = handle,
                               .options = &options, .argument_lists = &input_list, .num_devices = 1,
                               .num_args = inputs.size(), .output_lists = &output_list,
                               .device_complete_events = &done)
                           .status());
    for (size_t i = 0; i < num_results; ++i) static_cast<CBuffer&>(*results[i]).handle = outputs[i];
    UG_RETURN_IF_ERROR(api.Finish(done));
    return results;
  }

  StatusOr<std::string> Serialize() const override {
    UG_ASSIGN_OR_RETURN(const auto inner,
                        UG_PJRT(api, LoadedExecutable_GetExecutable, .loaded_executable = handle));
    const auto saved = UG_PJRT(api, Executable_Serialize, .executable = inner.executable);
    UG_PJRT(api, Executable_Destroy, .executable = inner.executable).IgnoreError();
    UG_RETURN_IF_ERROR(saved.status());
    const std::unique_ptr<PJRT_SerializedExecutable, void (*)(PJRT_SerializedExecutable*)> owner(
        saved->serialized_executable, saved->serialized_executable_deleter);
    return std::string(saved->serialized_bytes, saved->serialized_bytes_size);
  }

  const Api& api;
  PJRT_LoadedExecutable* const handle;
};

class CPlugin final : public Plugin {
 public:
  explicit CPlugin(const PJRT_Api* table) : api_{table} {}

  Status Start() {
    UG_RETURN_IF_ERROR(UG_PJRT(api_, Plugin_Initialize).status());
    // A GPU's plug-in would reserve most of the card. Any other refuses the option.
    constexpr std::string_view kOption = "preallocate";
    PJRT_NamedValue option = {.struct_size = PJRT_NamedValue_STRUCT_SIZE,
                              .name = kOption.data(),
                              .name_size = kOption.size(),
                              .type = PJRT_NamedValue_kBool,
                              .value_size = 1};
    option.bool_value = false;
    auto created = UG_PJRT(api_, Client_Create, .create_options = &option, .num_options = 1);
    if (absl::IsInvalidArgument(created.status())) created = UG_PJRT(api_, Client_Create);
    UG_RETURN_IF_ERROR(created.status());
    client_ = created->client;

    UG_ASSIGN_OR_RETURN(const auto name, UG_PJRT(api_, Client_PlatformName, .client = client_));
    UG_ASSIGN_OR_RETURN(const auto version,
                        UG_PJRT(api_, Client_PlatformVersion, .client = client_));
    platform.assign(name.platform_name, name.platform_name_size);
    api_.on_cpu = platform == "cpu";
    identity =
        Message(platform, " ", std::string(version.platform_version, version.platform_version_size),
                " ", api_.table->pjrt_api_version.minor_version, " ",
                api_.on_cpu ? ProcessorFeatures() : "", " ", CompileOptions(0));
    return FindDevices();
  }

  StatusOr<std::unique_ptr<Buffer>> Upload(int device, const Tensor& tensor) const override {
    auto buffer = std::make_unique<CBuffer>(api_);
    // With zero copy a plug-in may keep the elements until the buffer is deleted, so that waiting
    // for them would never end.
    const PJRT_HostBufferSemantics semantics =
        api_.on_cpu ? PJRT_HostBufferSemantics_kImmutableZeroCopy
                    : PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes;
    UG_ASSIGN_OR_RETURN(const auto made,
                        UG_PJRT(api_, Client_BufferFromHostBuffer, .client = client_,
                                .data = tensor.data(), .type = BufferTypeOf(tensor.dtype()),
                                .dims = tensor.dims().data(), .num_dims = tensor.dims().size(),
                                .host_buffer_semantics = semantics, .device = devices_[device]));
    buffer->handle = made.buffer;
    if (api_.on_cpu) {
      buffer->lender = Ref<const Tensor>(&tensor);
      buffer->returned = made.done_with_host_buffer;
    } else {
      UG_RETURN_IF_ERROR(api_.Finish(made.done_with_host_buffer));
    }
    return buffer;
  }

  StatusOr<std::unique_ptr<Program>> Compile(int device, const std::string& text) const override {
    const std::string options = CompileOptions(ids_[device]);
    const PJRT_Program program = {.struct_size = PJRT_Program_STRUCT_SIZE,
                                  .code = const_cast<char*>(text.data()),
                                  .code_size = text.size(),
                                  .format = "mlir",
                                  .format_size = 4};
    UG_ASSIGN_OR_RETURN(
        const auto compiled,
        UG_PJRT(api_, Client_Compile, .client = client_, .program = &program,
                .compile_options = options.data(), .compile_options_size = options.size()));
    return std::make_unique<CProgram>(api_, compiled.executable);
  }

  StatusOr<std::unique_ptr<Program>> Deserialize(const std::string& bytes) const override {
    UG_ASSIGN_OR_RETURN(
        const auto loaded,
        UG_PJRT(api_, Executable_DeserializeAndLoad, .client = client_,
                .serialized_executable = bytes.data(), .serialized_executable_size = bytes.size()));
    return std::make_unique<CProgram>(api_, loaded.loaded_executable);
  }

 private:
  Status FindDevices() {
    UG_ASSIGN_OR_RETURN(const auto all,
                        UG_PJRT(api_, Client_AddressableDevices, .client = client_));
    devices_.assign(all.addressable_devices, all.addressable_devices + all.num_addressable_devices);
    for (PJRT_Device* device : devices_) {
      UG_ASSIGN_OR_RETURN(const auto found, UG_PJRT(api_, Device_GetDescription, .device = device));
      PJRT_DeviceDescription* const description = found.device_description;
      UG_ASSIGN_OR_RETURN(const auto id,
                          UG_PJRT(api_, DeviceDescription_Id, .device_description = description));
      UG_ASSIGN_OR_RETURN(const auto kind,
                          UG_PJRT(api_, DeviceDescription_Kind, .device_description = description));
      ids_.push_back(id.id);
      kinds.emplace_back(kind.device_kind, kind.device_kind_size);
    }
    return devices_.empty() ? absl::UnavailableError("it has no device") : OkStatus();
  }

  Api api_;
  PJRT_Client* client_ = nullptr;
  std::vector<PJRT_Device*> devices_;
  std::vector<int> ids_;
};

// The builds of a plug-in may all report one version.
std::string FileIdentity(const void* symbol) {
  Dl_info library = {};
  dladdr(symbol, &library);
  std::error_code ignored;
  return Message(
      " ", std::filesystem::file_size(library.dli_fname, ignored), " ",
      std::filesystem::last_write_time(library.dli_fname, ignored).time_since_epoch().count());
}

StatusOr<const Plugin*> Start(void* entry) {
  const PJRT_Api* const table = reinterpret_cast<const PJRT_Api* (*)()>(entry)();
  // Older ones may lack functions, and cannot read the StableHLO that we write.
  if (const PJRT_Api_Version& version = table->pjrt_api_version;
      version.major_version != PJRT_API_MAJOR || version.minor_version < PJRT_API_MINOR) {
    return absl::FailedPreconditionError(Message("it has PJRT ", version.major_version, ".",
                                                 version.minor_version, ", but ", PJRT_API_MAJOR,
                                                 ".", PJRT_API_MINOR, " or later is needed"));
  }
  auto plugin = std::make_unique<CPlugin>(table);
  UG_RETURN_IF_ERROR(plugin->Start());
  plugin->identity += FileIdentity(entry);
  return plugin.release();
}

StatusOr<const Plugin*> Open(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::NotFoundError(dlerror());
  void* const entry = dlsym(library, "GetPjrtApi");
  if (entry == nullptr) {
    dlclose(library);
    return InvalidArgument("it exports no GetPjrtApi");
  }
  // A plug-in is initialised once, whatever came of it.
  static auto& started = *new std::map<void*, StatusOr<const Plugin*>>;
  if (!started.contains(entry)) started.emplace(entry, Start(entry));
  return started.at(entry);
}

}  // namespace

StatusOr<const Plugin*> LoadPlugin(const std::string& path) {
  StatusOr<const Plugin*> plugin = Open(path);
  if (plugin.ok()) return plugin;
  return Status(plugin.status().code(),
                Message("cannot load the PJRT plug-in '", path, "': ", plugin.status().message()));
}

}  // namespace ug::pjrt
