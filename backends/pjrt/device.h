// A device of a plug-in, with the tensors and programs on it.

#ifndef UNIGRAD_BACKENDS_PJRT_DEVICE_H_
#define UNIGRAD_BACKENDS_PJRT_DEVICE_H_

#include <map>

#include "backends/pjrt/plugin.h"
#include "core/context/evaluator.h"
#include "core/function/recent.h"

namespace ug::pjrt {

// Finds each value for as long as something else holds it. Any thread may use it.
template <typename Value>
class Held {
 public:
  template <typename Make>
  StatusOr<std::shared_ptr<const Value>> FindOrMake(const std::string& key, Make make) {
    {
      const std::lock_guard lock(mutex_);
      const auto found = entries_.find(key);
      if (auto value = found != entries_.end() ? found->second.lock() : nullptr) return value;
    }
    UG_ASSIGN_OR_RETURN(std::shared_ptr<const Value> made, make());
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    entries_[key] = made;
    return made;
  }

 private:
  Mutex mutex_;
  std::map<std::string, std::weak_ptr<const Value>> entries_;
};

// A constant of some programs, which is copied to the device once for all of them.
struct Resident {
  TensorRef source;  // Keeps its address from being reused.
  TensorRef copy;
};

// Never destroyed. Any thread may use it.
class Device {
 public:
  Device(const Plugin& plugin, int index);

  const Plugin& plugin() const { return plugin_; }
  int index() const { return index_; }
  // "/gpu:0" on a GPU, and otherwise "/xla:0".
  const std::string& name() const { return name_; }
  const std::string& kind() const { return plugin_.kinds[index_]; }

  // The device that holds the elements; null for any other tensor.
  static Device* Of(const Tensor& tensor);
  // For a tensor that is on a device.
  static const Buffer& BufferOf(const Tensor& tensor);

  TensorRef Adopt(const TensorSpec& spec, std::unique_ptr<Buffer> buffer);
  // The same elements on this device, under a fresh identity.
  StatusOr<TensorRef> Hold(const Tensor& tensor);
  StatusOr<std::shared_ptr<const Resident>> Keep(const TensorRef& constant);

  // Compiles the text, unless the same is loaded now or in the cache that the options name.
  StatusOr<std::shared_ptr<const Program>> Load(const std::string& text,
                                                const EvaluatorOptions& options);

 private:
  StatusOr<TensorRef> Upload(const Tensor& tensor);

  const Plugin& plugin_;
  const int index_;
  const std::string name_;
  // An optimizer's settings and the like are the same numbers in step after step.
  Recent<Box<Resident>, 64> scalars_;
  Held<Resident> constants_;
  Held<Program> programs_;
};

// The path in the options, or else in UNIGRAD_PJRT_PLUGIN; empty if there is none.
std::string PluginPath(const EvaluatorOptions& options);
// The devices of that plug-in, which is loaded at the first call.
StatusOr<absl::Span<Device* const>> DevicesOf(const EvaluatorOptions& options);
// The one with this number of core/context/device.h.
StatusOr<Device*> FindDevice(const EvaluatorOptions& options, int number);
// That of the first of them that is on one; otherwise null.
Device* DeviceOf(Inputs tensors);

// The bytes of tensors that the process has copied so far.
struct Transfers {
  std::atomic<int64_t> to_devices = 0;
  std::atomic<int64_t> to_host = 0;
};
Transfers& CountedTransfers();

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_DEVICE_H_
