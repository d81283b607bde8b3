// A PJRT plug-in, behind the few calls that the runtime needs. Any thread may make them. In a child
// that was forked after the plug-in was loaded, each fails.

#ifndef UNIGRAD_BACKENDS_PJRT_PLUGIN_H_
#define UNIGRAD_BACKENDS_PJRT_PLUGIN_H_

#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/tensor/tensor.h"

namespace ug::pjrt {

class Buffer {
 public:
  virtual ~Buffer() = default;

  virtual Status CopyToHost(std::byte* destination, size_t bytes) const = 0;
  // Whether it may be a host tensor's own memory, which a program must then leave as it is.
  virtual bool borrows() const = 0;
};
using Buffers = std::vector<std::unique_ptr<Buffer>>;

// Compiled for one device.
class Program {
 public:
  virtual ~Program() = default;

  // Returns when the results are ready.
  virtual StatusOr<Buffers> Run(absl::Span<const Buffer* const> arguments,
                                size_t num_results) const = 0;
  virtual StatusOr<std::string> Serialize() const = 0;
};

// Never destroyed. Its devices are numbered from 0.
class Plugin {
 public:
  virtual ~Plugin() = default;

  virtual StatusOr<std::unique_ptr<Buffer>> Upload(int device, const Tensor& tensor) const = 0;
  // `text` is a StableHLO module with a function @main.
  virtual StatusOr<std::unique_ptr<Program>> Compile(int device, const std::string& text) const = 0;
  // The plug-in trusts `bytes` to be from Serialize, under the same identity and kind of device.
  virtual StatusOr<std::unique_ptr<Program>> Deserialize(const std::string& bytes) const = 0;

  bool gpu() const { return platform == "cuda" || platform == "rocm"; }

  std::string platform;            // "cpu", "cuda".
  std::vector<std::string> kinds;  // For each device: "NVIDIA H100 PCIe".
  // Differs between any two that may compile a text differently.
  std::string identity;
};

// Each library is loaded once, by whatever paths it is asked for. The caller makes one call at a
// time.
StatusOr<const Plugin*> LoadPlugin(const std::string& path);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_PLUGIN_H_
