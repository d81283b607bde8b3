// The text of each generated file, from the signatures of all public ops in the order of their
// names.

#ifndef UNIGRAD_TOOLS_GENERATE_FILES_H_
#define UNIGRAD_TOOLS_GENERATE_FILES_H_

#include <string>
#include <vector>

#include "tools/generate/signature.h"

namespace ug::generate {

std::string WrapperHeader(const std::vector<Signature>& ops);
std::string WrapperSource(const std::vector<Signature>& ops);
std::string CppWrappers(const std::vector<Signature>& ops);
std::string PythonWrappers(const std::vector<Signature>& ops);
std::string RustWrappers(const std::vector<Signature>& ops);
std::string OpReference(const std::vector<Signature>& ops);

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_FILES_H_
