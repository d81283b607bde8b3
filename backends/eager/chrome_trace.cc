// Run metadata as JSON for chrome://tracing and Perfetto.

#include <set>

#include "backends/eager/run_metadata.h"
#include "nlohmann/json.hpp"

namespace ug {
namespace {

// The rest is written as text, because the destructor of a JSON object allocates.
std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Microseconds(RunMetadata::Clock::duration time) {
  const int64_t nanoseconds = std::chrono::nanoseconds(time).count();
  return absl::StrCat(nanoseconds / 1000, ".", absl::Dec(nanoseconds % 1000, absl::kZeroPad3));
}

}  // namespace

std::string RunMetadata::ChromeTrace() const {
  std::string events;
  const auto append = [&](const auto&... members) {
    absl::StrAppend(&events, events.empty() ? "\n{" : ",\n{", members..., "}");
  };
  std::set<int> devices;
  std::map<std::thread::id, int> threads;
  const std::lock_guard lock(mutex_);
  for (const Event& event : events_) {
    if (devices.insert(event.device).second) {
      append(R"("ph":"M","name":"process_name","pid":)", event.device, R"(,"args":{"name":)",
             Quoted(event.node->device), "}");
    }
    append(R"("ph":"X","name":)", Quoted(event.node->name), R"(,"cat":)", Quoted(event.node->type),
           R"(,"pid":)", event.device, R"(,"tid":)",
           threads.try_emplace(event.thread, threads.size()).first->second, R"(,"ts":)",
           Microseconds(event.start), R"(,"dur":)", Microseconds(event.length));
  }
  return Message(R"({"otherData":{"dropped_events":)", dropped_events_, R"(},"traceEvents":[)",
                 events, "\n]}\n");
}

}  // namespace ug
