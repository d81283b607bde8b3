#include "core/platform/thread.h"

#include <csignal>
#include <utility>

#include "core/base/exhausted.h"
#include "core/platform/float_mode.h"

namespace ug {

Thread::Thread(std::function<void()> body) : body_(std::move(body)) {
  constexpr size_t kStackBytes = size_t{8} << 20;
  const auto start = [](void* thread) -> void* {
    const DefaultFloatMode mode;
    static_cast<Thread*>(thread)->body_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  // The thread inherits this mask. A fault that is blocked would bypass the program's handler.
  sigset_t blocked, original;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
    sigdelset(&blocked, fault);
  }
  pthread_sigmask(SIG_SETMASK, &blocked, &original);
  const int error = pthread_create(&handle_, &attributes, start, this);
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw Exhausted("cannot start a thread (error %zu)", error);
}

Thread::~Thread() { pthread_join(handle_, nullptr); }

}  // namespace ug
