#include "core/function/tracing.h"

#include <atomic>
#include <map>

#include "core/platform/fork.h"

namespace ug {
namespace {

struct Implementations {
  Mutex mutex;
  std::map<std::string, const TracingImplementation*, std::less<>> by_name;
  std::atomic<const TracingImplementation*> current = nullptr;
};

Implementations& All() {
  static Implementations& all = *new Implementations;
  return all;
}

}  // namespace

bool RegisterTracingImplementation(std::string name, const TracingImplementation& implementation) {
  const std::lock_guard lock(All().mutex);
  if (!All().by_name.emplace(std::move(name), &implementation).second) return false;
  if (All().current == nullptr) All().current = &implementation;
  return true;
}

StatusOr<const TracingImplementation*> FindTracingImplementation(std::string_view name) {
  const std::lock_guard lock(All().mutex);
  if (const auto found = All().by_name.find(name); found != All().by_name.end())
    return found->second;
  std::string known;
  for (const auto& entry : All().by_name) known += (known.empty() ? "" : ", ") + entry.first;
  return InvalidArgument("no tracing implementation is named '", std::string(name), "'; there are ",
                         known);
}

Status SetDefaultTracingImplementation(std::string_view name) {
  UG_ASSIGN_OR_RETURN(All().current, FindTracingImplementation(name));
  return OkStatus();
}

const TracingImplementation& DefaultTracingImplementation() { return *All().current; }

}  // namespace ug
