// Keeps recursion that a user controls from overflowing the stack.

#ifndef UNIGRAD_CORE_PLATFORM_STACK_H_
#define UNIGRAD_CORE_PLATFORM_STACK_H_

#include <string>

#include "core/base/status.h"

namespace ug {

// One level of functions and custom ops that run inside one another.
class CallLevel {
 public:
  CallLevel() : CallLevel(Depth() + 1) {}
  // For a thread that carries on the work of another, which was at `depth`.
  explicit CallLevel(int depth);
  CallLevel(const CallLevel&) = delete;
  CallLevel& operator=(const CallLevel&) = delete;
  ~CallLevel();

  // Of the calling thread.
  static int Depth();

  // Fails, in the name of `callee`, past kMaxCallDepth or near the end of the thread's stack.
  Status Check(const std::string& callee) const;

 private:
  const int outer_;
  const int added_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_PLATFORM_STACK_H_
