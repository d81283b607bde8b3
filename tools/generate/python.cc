#include "tools/generate/files.h"

namespace ug::generate {

std::string PythonWrappers(const std::vector<Signature>& /*ops*/) { return ""; }

}  // namespace ug::generate
