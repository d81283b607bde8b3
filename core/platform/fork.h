// Keeps the library usable in a forked child, which has its parent's memory but only one thread.

#ifndef UNIGRAD_CORE_PLATFORM_FORK_H_
#define UNIGRAD_CORE_PLATFORM_FORK_H_

#include <mutex>

namespace ug {

// Goes up in the child of every fork. Threads that were started under another count are gone.
int ForkCount();

// Held around a short piece of work that a child must not find half done: a fork waits until no
// other thread holds it. Any number of threads may, and one thread more than once. The holder must
// not run a user's code, nor wait for a thread that may still need to take it.
//
// The initialiser of a function's static variable holds it too, without asking.
struct ForkGate {
  static void lock();
  static void unlock();
};
inline constexpr ForkGate kForkGate;

// For all state that outlives one call. A child never finds it locked.
class Mutex {
 public:
  void lock() {
    ForkGate::lock();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    ForkGate::unlock();
  }

 private:
  std::mutex mutex_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_FORK_H_
