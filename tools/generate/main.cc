// Writes the files that follow from the op registry, or with --check fails if one is out of date.

#include <algorithm>
#include <fstream>
#include <iostream>
#include <sstream>

#include "core/context/registry.h"
#include "tools/generate/files.h"

namespace ug::generate {
namespace {

struct File {
  const char* path;
  std::string (*text)(const std::vector<Signature>&);
};

constexpr File kFiles[] = {
    {"c_api/include/unigrad/ops.h", WrapperHeader},
    {"c_api/ops.cc", WrapperSource},
    {"bindings/cpp/include/unigrad/cpp/ops.h", CppWrappers},
    {"bindings/python/unigrad/raw_ops.py", PythonWrappers},
    {"bindings/rust/src/ops.rs", RustWrappers},
    {"docs/ops.md", OpReference},
};

Status Update(const std::string& path, const std::string& text, bool check) {
  std::ostringstream current;
  current << std::ifstream(path).rdbuf();
  if (current.str() == text) return OkStatus();  // Untouched, it causes no rebuild.
  if (check) return InvalidArgument(path, " is out of date: run `make generate`");
  std::ofstream file(path);
  return (file << text).flush() ? OkStatus() : InvalidArgument("cannot write ", path);
}

Status Generate(const std::string& root, bool check) {
  std::vector<const OpDef*> defs = AllOps();
  std::ranges::sort(defs, {}, &OpDef::name);
  std::vector<Signature> ops;
  for (const OpDef* def : defs) {
    if (def->name.starts_with('_')) continue;
    UG_ASSIGN_OR_RETURN(Signature signature, ReadSignature(*def));
    ops.push_back(std::move(signature));
  }
  for (const File& file : kFiles) {
    UG_RETURN_IF_ERROR(Update(root + "/" + file.path, file.text(ops), check));
  }
  return OkStatus();
}

}  // namespace
}  // namespace ug::generate

int main(int argc, char** argv) {
  const bool check = argc == 3 && std::string(argv[1]) == "--check";
  if (argc != 2 && !check) {
    std::cerr << "usage: unigrad_generate [--check] SOURCE_DIRECTORY\n";
    return 2;
  }
  const ug::Status status = ug::generate::Generate(argv[argc - 1], check);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
