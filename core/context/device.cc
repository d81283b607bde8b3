#include "core/context/device.h"

#include <charconv>

namespace ug {

std::optional<int> ParseDevice(std::string_view name) {
  const auto skip = [&](std::string_view prefix) {
    const bool found = name.starts_with(prefix);
    if (found) name.remove_prefix(prefix.size());
    return found;
  };
  for (const char* part : {"/job:localhost", "/replica:0", "/task:0", "/", "device:"}) skip(part);
  const int first = skip("cpu:") || skip("CPU:")   ? 0
                    : skip("gpu:") || skip("GPU:") ? kFirstGpu
                    : skip("xla:")                 ? kFirstXla
                                                   : -1;
  if (first < 0) return std::nullopt;
  int index = 0;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), index);
  if (error != std::errc() || end != name.data() + name.size() || index < 0 ||
      index >= kMaxDevices) {
    return std::nullopt;
  }
  return first + index;
}

std::string DeviceName(int device) {
  const char* kind = device < kFirstGpu ? "/cpu:" : device < kFirstXla ? "/gpu:" : "/xla:";
  return kind + std::to_string(device % kMaxDevices);
}

}  // namespace ug
