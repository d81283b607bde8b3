// Listing devices, and moving tensors between them. DeviceScope places ops.

#ifndef UNIGRAD_CPP_DEVICES_H_
#define UNIGRAD_CPP_DEVICES_H_

#include <string>
#include <vector>

#include "unigrad/cpp/callback.h"

namespace unigrad {

struct Device {
  std::string name;  // Such as "/cpu:0", "/gpu:0" or "/xla:0".
  std::string kind;  // "host", or what the PJRT plug-in calls it.
};

// Those of the current context: the host's, and then those of its PJRT plug-in, if it has one.
inline std::vector<Device> Devices() {
  const std::string lines = detail::Text(detail::Make(UG_ListDevices, CurrentContext()));
  std::vector<Device> devices;
  for (size_t start = 0; start < lines.size();) {
    const size_t tab = lines.find('\t', start), end = lines.find('\n', start);
    devices.push_back({lines.substr(start, tab - start), lines.substr(tab + 1, end - tab - 1)});
    start = end + 1;
  }
  return devices;
}

// The tree with its tensors on a device; "/cpu:0" is the host. Gradients flow through it.
template <typename Tree>
Tree ToDevice(const Tree& tree, const std::string& device) {
  const DeviceScope scope(device);
  return TreeMap(detail::Refresh, tree);
}

// The bytes of tensors that the process has copied to plug-ins' devices, and from them.
inline int64_t BytesToDevices() { return UG_BytesToDevices(); }
inline int64_t BytesFromDevices() { return UG_BytesFromDevices(); }

}  // namespace unigrad

#endif  // UNIGRAD_CPP_DEVICES_H_
