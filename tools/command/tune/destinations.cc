#include "tools/command/tune/destinations.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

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
  if (as_folder && fs::exists(now) && !fs::is_directory(now))
    return "it is a file, and a SavedModel is a folder";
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

// Empty for what is no file.
std::string BytesOfFile(const fs::path& path) {
  std::error_code error;
  std::ostringstream bytes;
  if (fs::is_regular_file(path, error)) bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

// Of a SavedModel's folder, or the file in it.
std::string GraphsOf(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return BytesOfFile(path);
  const bool binary = fs::exists(path / "saved_model.pb", error);
  return BytesOfFile(path / (binary ? "saved_model.pb" : "saved_model.pbtxt"));
}

// As UG_SaveModel would find, but only after the run.
bool HoldsAnotherModel(const fs::path& folder, const std::string& model) {
  std::error_code error;
  const std::string graphs = GraphsOf(folder);
  return graphs.empty() ? fs::exists(folder / "variables", error) : graphs != GraphsOf(model);
}

// Whether the file is a part of a SavedModel, or an ONNX file's external data.
bool IsPartOf(const std::string& model, bool saved_model, const fs::path& file) {
  std::error_code error;
  const fs::path whole = Resolved(model);
  if (!fs::is_regular_file(file, error) || file == whole) return false;
  const fs::path folder = fs::is_directory(whole, error) ? whole : whole.parent_path();
  const fs::path within = file.lexically_relative(folder);
  const std::string top = *within.begin();
  if (saved_model)
    return top == "variables" || top == "assets" || top.starts_with("saved_model.pb");
  // Protobuf writes the entry that names such a file as its key, a tag and the value's length.
  const std::string name = within;
  const std::string bytes = top != ".." ? BytesOfFile(whole) : "";
  for (size_t at = 0; (at = bytes.find("location\x12", at)) != std::string::npos; ++at) {
    if (bytes.substr(at, name.size() + 16).find(name) != std::string::npos) return true;
  }
  return false;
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
    const bool as_folder = model_is_folder && flag == "--out";
    std::string obstacle = Obstacle(path, as_folder);
    if (obstacle.empty() && as_folder && HoldsAnotherModel(path, options.model))
      obstacle = "it holds another model";
    if (obstacle.empty() && IsPartOf(options.model, model_is_folder, Resolved(path)))
      obstacle = "it is a part of MODEL";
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
