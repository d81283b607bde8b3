// For a build that has no PJRT header.

#include "backends/pjrt/plugin.h"

namespace ug::pjrt {

StatusOr<const Plugin*> LoadPlugin(const std::string& path) {
  return absl::UnimplementedError(Message(
      "cannot load the PJRT plug-in '", path,
      "': this unigrad was built without pjrt_c_api.h. `make install` fetches that header"));
}

}  // namespace ug::pjrt
