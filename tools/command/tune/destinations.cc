#include "tools/command/tune/destinations.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "tools/command/handles.h"

namespace ug::command {
namespace {

namespace fs = std::filesystem;

// Absolute, past any links, and with no slash at its end.
fs::path Resolved(const std::string& name) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::absolute(name, error), error);
  if (error) path = name;
  return path.has_filename() ? path : path.parent_path();
}

// Why it cannot be written; or nothing.
std::string Obstacle(const std::string& name, bool as_folder) {
  const fs::path path = Resolved(name);
  std::error_code error;
  const fs::file_status now = fs::status(name, error);
  if (error && error != std::errc::no_such_file_or_directory) return error.message();
  if (!as_folder && (fs::is_directory(now) || name.ends_with('/'))) return "it is a folder";
  if (as_folder && fs::exists(now)) {
    if (!fs::is_directory(now)) return "it is a file, and a SavedModel is a folder";
    if (!fs::is_empty(path, error) && !fs::exists(path / "saved_model.pb", error) &&
        !fs::exists(path / "saved_model.pbtxt", error)) {
      return "it is a folder that holds something other than a SavedModel";
    }
  }
  if (fs::exists(now) && access(name.c_str(), W_OK) != 0) return std::strerror(errno);
  if (fs::is_other(now)) return "";
  // A save makes a new file beside the old one.
  std::string trial = path.parent_path() / ".unigrad-XXXXXX";
  const int descriptor = mkstemp(trial.data());
  if (descriptor < 0) return std::strerror(errno);
  close(descriptor);
  unlink(trial.c_str());
  return "";
}

}  // namespace

void CheckDestinations(const Options& options, bool model_is_folder, UG_Status* status) {
  using Use = std::pair<std::string, std::string>;
  const Tuning& t = options.tuning;
  std::vector<Use> uses = {
      {"MODEL", options.model}, {"--target", t.target.file}, {"--resume", t.resume}};
  for (const Binding& feed : options.feeds) uses.emplace_back("--feed", feed.file);
  const auto check = [&](const std::string& flag, const std::string& path,
                         const char* may_replace) {
    if (path.empty()) return;
    const std::string obstacle = Obstacle(path, model_is_folder && flag == "--out");
    if (!obstacle.empty()) Fail(status, flag + ": " + path + " cannot be written: " + obstacle);
    std::error_code absent;
    for (const Use& use : uses) {
      if (use.first == may_replace || use.second.empty() || fs::is_other(path, absent)) continue;
      if (Resolved(path) == Resolved(use.second)) {
        Fail(status, (flag + " and " + use.first).append(" are both ").append(path));
      }
    }
    uses.emplace_back(flag, path);
  };
  check("--out", t.out, "MODEL");
  check("--checkpoint", t.checkpoint, "--resume");
  check("--curve", t.curve, "");
}

std::string CheckpointOnStopping(const Tuning& options) {
  if (!options.checkpoint.empty()) return options.checkpoint;
  return options.out.substr(0, options.out.find_last_not_of('/') + 1) + ".checkpoint";
}

}  // namespace ug::command
