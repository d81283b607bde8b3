// An entry is named by a hash of its key. It holds the whole key, a hash of the program, and the
// program. A plug-in may crash on a damaged program, so it never sees one.

#include "backends/pjrt/program_cache.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <sstream>

#include "core/context/attr.h"

namespace ug::pjrt {
namespace {

namespace fs = std::filesystem;

std::string Digest(const std::string& bytes) {
  return absl::StrCat(absl::Hex(HashName(bytes), absl::kZeroPad16));
}

std::optional<std::string> ReadEntry(const fs::path& path, const std::string& key) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  const size_t start = key.size() + Digest("").size();
  if (entry.size() <= start) return std::nullopt;
  std::string program = entry.substr(start);
  if (!entry.starts_with(key + Digest(program))) return std::nullopt;
  return program;
}

void WriteEntry(const fs::path& path, const std::string& key, const std::string& program) {
  const fs::path draft = Message(path.string(), ".", std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  file << key << Digest(program) << program;
  file.close();
  std::error_code ignored;
  if (file) fs::rename(draft, path, ignored);
  fs::remove(draft, ignored);
}

}  // namespace

StatusOr<std::unique_ptr<Program>> CompileCached(const Plugin& plugin, int device,
                                                 const std::string& text,
                                                 const std::string& folder) {
  // Entries are machine code, so a folder that is made here is its owner's alone.
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return InvalidArgument("cannot keep programs in '", folder, "': ", error.message());
  const std::string key =
      Message(plugin.identity, "\n", device, " ", plugin.kinds[device], "\n", text);
  const fs::path path = fs::path(folder) / (Digest(key) + ".pjrt");
  if (const std::optional<std::string> stored = ReadEntry(path, key)) {
    if (auto program = plugin.Deserialize(*stored); program.ok()) return program;
  }
  UG_ASSIGN_OR_RETURN(std::unique_ptr<Program> program, plugin.Compile(device, text));
  if (const StatusOr<std::string> bytes = program->Serialize(); bytes.ok()) {
    WriteEntry(path, key, *bytes);
  }
  return program;
}

}  // namespace ug::pjrt
