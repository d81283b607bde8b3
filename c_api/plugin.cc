#include "unigrad/plugin.h"

#include <dlfcn.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <string_view>

#include "c_api/callback.h"

namespace ug::c {
namespace {

constexpr char kInitializer[] = "unigrad_plugin_init";

Status RefuseFile(const char* path) {
  const char* const error = dlerror();
  const std::string reason = error != nullptr ? error : path;
  // The loader's message begins with the file that it stumbled on, which may be a dependency.
  const bool missing = std::string_view(path).find('/') != std::string_view::npos
                           ? access(path, F_OK) != 0
                           : reason.starts_with(Message(path, ": "));
  return {missing ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
          Message("UG_LoadPlugin: cannot load '", path, "': ", reason)};
}

// One file has many paths, so the initialiser's address stands for it.
Status RunOnce(UG_PluginInitializer initialize) {
  static auto& mutex = *new std::recursive_mutex;
  static auto& outcomes = *new std::map<UG_PluginInitializer, UG_Status>;
  const std::lock_guard lock(mutex);
  const auto [entry, first] = outcomes.try_emplace(initialize);
  UG_Status& outcome = entry->second;
  if (first) {
    try {
      CallOut([&] { initialize(&outcome); });
    } catch (...) {
      ReportException(&outcome);
    }
  }
  return FromC(outcome);
}

}  // namespace

extern "C" {

UG_Code UG_LoadPlugin(const char* path, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_LoadPlugin", {{"path", path}}));
    if (path[0] == '\0') return InvalidArgument("UG_LoadPlugin: the path is empty");
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return RefuseFile(path);
    if (void* const symbol = dlsym(library, kInitializer)) {
      return RunOnce(reinterpret_cast<UG_PluginInitializer>(symbol));
    }
    dlclose(library);
    return InvalidArgument("UG_LoadPlugin: '", path, "' exports no ", kInitializer);
  });
}

}  // extern "C"
}  // namespace ug::c
