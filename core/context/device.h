// The names of devices.

#ifndef UNIGRAD_CORE_CONTEXT_DEVICE_H_
#define UNIGRAD_CORE_CONTEXT_DEVICE_H_

#include <optional>
#include <string>
#include <string_view>

namespace ug {

inline constexpr int kMaxDevices = 256;

// The index in "/cpu:1", "/device:CPU:1" or "/job:localhost/replica:0/task:0/device:CPU:1".
std::optional<int> ParseDevice(std::string_view name);

// "/cpu:1".
inline std::string DeviceName(int device) { return "/cpu:" + std::to_string(device); }

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_DEVICE_H_
