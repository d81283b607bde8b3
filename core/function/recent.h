// A small cache that any thread may use.

#ifndef UNIGRAD_CORE_FUNCTION_RECENT_H_
#define UNIGRAD_CORE_FUNCTION_RECENT_H_

#include <algorithm>
#include <vector>

#include "core/base/status.h"
#include "core/platform/fork.h"
#include "core/tensor/ref.h"

namespace ug {

// Keeps `kCapacity` entries; the one unused for longest makes room. Entries are made and dropped
// outside the lock, since either may run a user's callback.
template <typename Entry, int kCapacity>
class Recent {
 public:
  // The entry that `serves`, or else a new one from `make`, which returns a StatusOr of one.
  template <typename Serves, typename Make>
  StatusOr<Ref<const Entry>> FindOrMake(Serves serves, Make make) {
    {
      const std::lock_guard lock(mutex_);
      const auto found =
          std::ranges::find_if(entries_, [&](const auto& entry) { return serves(*entry); });
      if (found != entries_.end()) {
        std::rotate(entries_.begin(), found, found + 1);
        return entries_.front();
      }
    }
    UG_ASSIGN_OR_RETURN(Ref<const Entry> made, make());
    Ref<const Entry> evicted;
    const std::lock_guard lock(mutex_);
    entries_.insert(entries_.begin(), made);
    if (entries_.size() > kCapacity) {
      evicted = std::move(entries_.back());
      entries_.pop_back();
    }
    return made;
  }

 private:
  Mutex mutex_;
  std::vector<Ref<const Entry>> entries_;  // The most recently used first.
};

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_RECENT_H_
