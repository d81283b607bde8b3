#include "unigrad/plugin.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "c_api/callback.h"
#include "core/platform/fork.h"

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

// dlsym also searches the libraries that `library` needs, and those may be plug-ins themselves.
UG_PluginInitializer OwnInitializer(void* library) {
  void* const symbol = dlsym(library, kInitializer);
  Dl_info definer;
  link_map* own = nullptr;
  if (symbol == nullptr || dladdr(symbol, &definer) == 0 ||
      dlinfo(library, RTLD_DI_LINKMAP, &own) != 0 ||
      std::string_view(definer.dli_fname) != own->l_name) {
    return nullptr;
  }
  return reinterpret_cast<UG_PluginInitializer>(symbol);
}

// The one run of an initialiser. No lock is held during it.
struct Run {
  const int fork_count = ForkCount();
  std::atomic<bool> done = false;
  UG_Status outcome;             // Only the initialiser's until it is done.
  const Run* awaited = nullptr;  // Of the plug-in that it is loading now, under the lock.
};

struct Runs {
  Mutex mutex;
  // One file has many paths, so the initialiser's address stands for it.
  std::map<UG_PluginInitializer, Run> by_initializer;
};

// The run that this thread is inside.
constinit thread_local Run* current_run = nullptr;

bool Awaits(const Run* run, const Run* other) {
  while (run != nullptr && run != other) run = run->awaited;
  return run != nullptr;
}

void Perform(UG_PluginInitializer initialize, Run& run) noexcept {
  Run* const outer = std::exchange(current_run, &run);
  try {
    CallOut([&] { initialize(&run.outcome); });
  } catch (...) {
    ReportException(&run.outcome);
  }
  current_run = outer;
  run.done = true;
}

Status RunOnce(const char* path, UG_PluginInitializer initialize) {
  static Runs& runs = *new Runs;
  std::unique_lock lock(runs.mutex);
  const auto [entry, first] = runs.by_initializer.try_emplace(initialize);
  Run& run = entry->second;
  if (!run.done && run.fork_count != ForkCount()) {
    return absl::FailedPreconditionError(
        Message("UG_LoadPlugin: '", path, "' was half initialised when this process was forked"));
  }
  // Plug-ins that load each other, on one thread or several, would wait for ever.
  if (Awaits(&run, current_run)) return OkStatus();
  if (current_run != nullptr) current_run->awaited = &run;
  lock.unlock();

  if (first) Perform(initialize, run);
  // A condition variable would not survive a fork, and a wait is rare.
  while (!run.done) std::this_thread::sleep_for(std::chrono::milliseconds(1));

  lock.lock();
  if (current_run != nullptr) current_run->awaited = nullptr;
  return FromC(run.outcome);
}

}  // namespace

extern "C" {

UG_Code UG_LoadPlugin(const char* path, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_LoadPlugin", {{"path", path}}));
    if (path[0] == '\0') return InvalidArgument("UG_LoadPlugin: the path is empty");
    void* const library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return RefuseFile(path);
    if (const auto initialize = OwnInitializer(library)) return RunOnce(path, initialize);
    dlclose(library);
    return InvalidArgument("UG_LoadPlugin: '", path, "' exports no ", kInitializer);
  });
}

}  // extern "C"
}  // namespace ug::c
