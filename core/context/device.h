// The numbers and names of devices.

#ifndef UNIGRAD_CORE_CONTEXT_DEVICE_H_
#define UNIGRAD_CORE_CONTEXT_DEVICE_H_

#include <optional>
#include <string>
#include <string_view>

namespace ug {

// Of each kind. The host's are numbered from 0. Those of a PJRT plug-in follow, under two names: as
// GPUs, and as whatever they are.
inline constexpr int kMaxDevices = 256;
inline constexpr int kFirstGpu = kMaxDevices;
inline constexpr int kFirstXla = 2 * kMaxDevices;

inline bool IsHostDevice(int device) { return device >= 0 && device < kFirstGpu; }
inline bool IsPluginDevice(int device) { return device >= kFirstGpu; }

// The number of "/cpu:1", "/device:GPU:1", "/xla:1" or
// "/job:localhost/replica:0/task:0/device:CPU:1".
std::optional<int> ParseDevice(std::string_view name);

// "/cpu:1".
std::string DeviceName(int device);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_DEVICE_H_
