#include "tools/generate/files.h"

namespace ug::generate {

std::string RustWrappers(const std::vector<Signature>& /*ops*/) { return ""; }

}  // namespace ug::generate
