#include "core/platform/interruption.h"

#include <new>
#include <utility>

namespace ug {
namespace {

constinit thread_local Interruption* current = nullptr;

}  // namespace

Interruption::Interruption(Poll poll)
    : current_(current), outer_(std::exchange(current_, this)), poll_(poll), leader_(this) {}

Interruption::Interruption(const Interruption* leader)
    : current_(current),
      outer_(std::exchange(current_, leader != nullptr ? this : nullptr)),
      leader_(leader) {}

Interruption::~Interruption() { current_ = outer_; }

const Interruption* Interruption::Current() {
  return current != nullptr ? current->leader_ : nullptr;
}

void Interruption::RunPoll() {
  cycles_ = 0;
  // What the poll runs belongs to another call.
  Interruption none(nullptr);
  try {
    status_ = (*poll_)();  // NOLINT(bugprone-unchecked-optional-access)
  } catch (const std::bad_alloc&) {
    // Nothing may unwind a thread that others are working for.
    status_ = absl::ResourceExhaustedError("");
  } catch (...) {
    status_ = absl::InternalError("");
  }
  stopped_.store(!status_.ok(), std::memory_order_relaxed);
}

bool ShouldStop(int64_t cycles) {
  Interruption* const own = current;
  if (own == nullptr) return false;
  const std::atomic<bool>& stopped = own->leader_->stopped_;
  if (own->poll_ && !stopped.load(std::memory_order_relaxed) &&
      (own->cycles_ += cycles) >= kCyclesBetweenPolls) {
    own->RunPoll();
  }
  return stopped.load(std::memory_order_relaxed);
}

}  // namespace ug
