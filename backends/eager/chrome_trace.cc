// Run metadata as JSON for chrome://tracing and Perfetto.

#include <set>

#include "backends/eager/run_metadata.h"
#include "nlohmann/json.hpp"

namespace ug {
namespace {

using Json = nlohmann::json;

double Microseconds(RunMetadata::Clock::duration time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

}  // namespace

std::string RunMetadata::ChromeTrace() const {
  // Event by event, since a tree of them all would take many times the room of their text.
  std::string events;
  const auto append = [&](const Json& event) {
    absl::StrAppend(&events, events.empty() ? "\n" : ",\n",
                    event.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  std::set<int> devices;
  std::map<std::thread::id, int> threads;
  const std::lock_guard lock(mutex_);
  for (const Event& event : events_) {
    if (devices.insert(event.device).second) {
      append({{"ph", "M"},
              {"name", "process_name"},
              {"pid", event.device},
              {"args", {{"name", event.node->device}}}});
    }
    append({{"ph", "X"},
            {"name", event.node->name},
            {"cat", event.node->type},
            {"pid", event.device},
            {"tid", threads.try_emplace(event.thread, threads.size()).first->second},
            {"ts", Microseconds(event.start)},
            {"dur", Microseconds(event.length)}});
  }
  return Message(R"({"otherData":{"dropped_events":)", dropped_events_, R"(},"traceEvents":[)",
                 events, "\n]}\n");
}

}  // namespace ug
