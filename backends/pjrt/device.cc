#include "backends/pjrt/device.h"

#include <cstdlib>
#include <cstring>

#include "absl/strings/str_join.h"
#include "backends/pjrt/program_cache.h"
#include "core/context/device.h"

namespace ug::pjrt {
namespace {

class Memory final : public DeviceBuffer {
 public:
  Memory(Device& place, size_t bytes, std::unique_ptr<Buffer> held)
      : DeviceBuffer(bytes, /*writable=*/!held->borrows()), owner(place), buffer(std::move(held)) {}

  std::string device() const override { return owner.name(); }

  Device& owner;
  const std::unique_ptr<Buffer> buffer;

 private:
  Status CopyToHost(std::byte* destination) const override {
    CountedTransfers().to_host += static_cast<int64_t>(bytes());
    return buffer->CopyToHost(destination, bytes());
  }
};

std::string OptionOr(const Shared<std::string>& option, const char* variable) {
  if (option) return option->value;
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

struct Loaded {
  Mutex mutex;
  std::map<std::string, const Plugin*> plugins;  // By their paths.
  std::map<const Plugin*, std::vector<Device*>> devices;
};

}  // namespace

Device::Device(const Plugin& plugin, int index)
    : plugin_(plugin),
      index_(index),
      name_(DeviceName((plugin.gpu() ? kFirstGpu : kFirstXla) + index)) {}

Device* Device::Of(const Tensor& tensor) {
  const auto* memory = tensor.on_host() ? nullptr : dynamic_cast<const Memory*>(tensor.storage());
  return memory != nullptr ? &memory->owner : nullptr;
}

const Buffer& Device::BufferOf(const Tensor& tensor) {
  return *static_cast<const Memory*>(tensor.storage())->buffer;
}

TensorRef Device::Adopt(const TensorSpec& spec, std::unique_ptr<Buffer> buffer) {
  const size_t bytes = spec.shape.size() * SizeOf(spec.dtype);
  return Tensor::OnDevice(spec, New<Memory>(*this, bytes, std::move(buffer)));
}

StatusOr<TensorRef> Device::Upload(const Tensor& tensor) {
  UG_ASSIGN_OR_RETURN(std::unique_ptr<Buffer> buffer, plugin_.Upload(index_, tensor));
  CountedTransfers().to_devices += static_cast<int64_t>(tensor.bytes());
  return Adopt(tensor.spec(), std::move(buffer));
}

StatusOr<TensorRef> Device::Hold(const Tensor& tensor) {
  if (Of(tensor) == this) return tensor.Alias();
  UG_ASSIGN_OR_RETURN(const TensorRef host, tensor.OnHost());
  if (host->rank() > 0) return Upload(*host);
  const auto serves = [&](const Box<Resident>& known) {
    const Tensor& source = *known.value.source;
    return source.dtype() == host->dtype() &&
           std::memcmp(source.data(), host->data(), host->bytes()) == 0;
  };
  const auto make = [&]() -> StatusOr<Shared<Resident>> {
    const TensorRef source = Tensor::New(host->dtype(), {});
    std::memcpy(source->mutable_data(), host->data(), host->bytes());
    UG_ASSIGN_OR_RETURN(TensorRef copy, Upload(*source));
    return Share(Resident{source, std::move(copy)});
  };
  UG_ASSIGN_OR_RETURN(const Shared<Resident> scalar, scalars_.FindOrMake(serves, make));
  return scalar->value.copy->Alias();
}

StatusOr<std::shared_ptr<const Resident>> Device::Keep(const TensorRef& constant) {
  const std::string key = Message(reinterpret_cast<uintptr_t>(constant->data()), constant->spec());
  return constants_.FindOrMake(key, [&]() -> StatusOr<std::shared_ptr<const Resident>> {
    UG_ASSIGN_OR_RETURN(TensorRef copy, Upload(*constant));
    return std::make_shared<const Resident>(Resident{constant, std::move(copy)});
  });
}

StatusOr<std::shared_ptr<const Program>> Device::Load(const std::string& text,
                                                      const EvaluatorOptions& options) {
  const std::string folder = OptionOr(options.program_cache, "UNIGRAD_PROGRAM_CACHE");
  return programs_.FindOrMake(Message(folder, "\n", text), [&] {
    return folder.empty() ? plugin_.Compile(index_, text)
                          : CompileCached(plugin_, index_, text, folder);
  });
}

std::string PluginPath(const EvaluatorOptions& options) {
  return OptionOr(options.pjrt_plugin, "UNIGRAD_PJRT_PLUGIN");
}

StatusOr<absl::Span<Device* const>> DevicesOf(const EvaluatorOptions& options) {
  const std::string path = PluginPath(options);
  if (path.empty()) {
    return absl::FailedPreconditionError(
        "there is no PJRT plug-in to run this on. Set UNIGRAD_PJRT_PLUGIN to the path of one, or "
        "call "
        "UG_SetPjrtPlugin. For a CPU, `pip install xla-cpu-pjrt` has xla_cpu_pjrt.so; for an "
        "NVIDIA "
        "GPU, `pip install 'jax-cuda13-plugin[with-cuda]'` has xla_cuda_plugin.so. In Python, `pip "
        "install 'unigrad[xla]'` or 'unigrad[cuda]' is all that it takes");
  }
  static Loaded& loaded = *new Loaded;
  const std::lock_guard lock(loaded.mutex);
  if (!loaded.plugins.contains(path)) {
    UG_ASSIGN_OR_RETURN(const Plugin* const plugin, LoadPlugin(path));
    std::vector<Device*>& devices = loaded.devices[plugin];
    while (devices.size() < std::min<size_t>(plugin->kinds.size(), kMaxDevices)) {
      devices.push_back(new Device(*plugin, static_cast<int>(devices.size())));
    }
    loaded.plugins[path] = plugin;
  }
  return absl::MakeConstSpan(loaded.devices[loaded.plugins[path]]);
}

StatusOr<Device*> FindDevice(const EvaluatorOptions& options, int number) {
  UG_ASSIGN_OR_RETURN(const absl::Span<Device* const> devices, DevicesOf(options));
  const int index = number % kMaxDevices;
  if (index < devices.size() && (number >= kFirstXla || devices[0]->plugin().gpu())) {
    return devices[index];
  }
  const auto name = [](std::string* out, const Device* device) { *out += device->name(); };
  return InvalidArgument("there is no device ", DeviceName(number), "; the plug-in has ",
                         absl::StrJoin(devices, ", ", name));
}

Device* DeviceOf(Inputs tensors) {
  for (const Tensor* tensor : tensors) {
    if (Device* device = Device::Of(*tensor)) return device;
  }
  return nullptr;
}

Transfers& CountedTransfers() {
  static constinit Transfers transfers;
  return transfers;
}

}  // namespace ug::pjrt
