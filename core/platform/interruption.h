// Lets a deadline or a cancellation end a long routine.
//
// A routine whose work may far exceed the size of its operands asks ShouldStop as it goes, and
// returns if told to. Its results are then undefined, and whoever called it reports the failure.

#ifndef UNIGRAD_CORE_PLATFORM_INTERRUPTION_H_
#define UNIGRAD_CORE_PLATFORM_INTERRUPTION_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace ug {

// About a millisecond.
inline constexpr int64_t kCyclesBetweenPolls = 2'000'000;

// Counts about `cycles` of work, and says whether the calling thread should give up the rest.
bool ShouldStop(int64_t cycles);

// Applies to the routines that its thread calls while it lives.
class Interruption {
 public:
  using Poll = absl::FunctionRef<absl::Status()>;

  // `poll` runs on this thread alone, and may call the library. It must outlive this.
  explicit Interruption(Poll poll);
  // For a thread that works for `leader`'s, and stops when that does. `leader` may be null.
  explicit Interruption(const Interruption* leader);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  // Null if nothing can stop this thread's routines.
  static const Interruption* Current();

  // The failure of the poll that has stopped them, if one has.
  const absl::Status& status() const { return status_; }

 private:
  friend bool ShouldStop(int64_t cycles);

  void RunPoll();

  Interruption*& current_;
  Interruption* const outer_;
  const std::optional<Poll> poll_;
  const Interruption* const leader_;
  int64_t cycles_ = 0;
  std::atomic<bool> stopped_ = false;
  absl::Status status_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_INTERRUPTION_H_
