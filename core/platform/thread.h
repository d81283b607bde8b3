// A thread of the library's own, which stays out of the program's way.

#ifndef UNIGRAD_CORE_PLATFORM_THREAD_H_
#define UNIGRAD_CORE_PLATFORM_THREAD_H_

#include <pthread.h>

#include <functional>

namespace ug {

// It takes no signal but its own faults, computes in the default floating-point mode, and has a
// stack of 8 MB whatever the process's default is.
class Thread {
 public:
  // Throws std::bad_alloc if the system has no thread to give. `body` must not throw.
  explicit Thread(std::function<void()> body);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  // Waits for `body` to return.
  ~Thread();

 private:
  const std::function<void()> body_;
  pthread_t handle_{};
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_THREAD_H_
