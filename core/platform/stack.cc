#include "core/platform/stack.h"

#include <pthread.h>

#include <algorithm>
#include <cstdint>

#include "core/base/limits.h"

namespace ug {
namespace {

constinit thread_local int call_depth = 0;

// The addresses at the end of the thread's stack that are kept for the deepest op.
struct Reserve {
  bool known = false;
  uintptr_t begin = 0;
  size_t bytes = 0;
};

Reserve FindReserve() {
  constexpr size_t kLargest = size_t{2} << 20;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {.known = true};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {true, reinterpret_cast<uintptr_t>(lowest), std::min(size / 2, kLargest)};
}

// False on a stack that is not the thread's own, such as a fiber's.
bool StackIsNearlyFull() {
  static constinit thread_local Reserve reserve;
  if (!reserve.known) reserve = FindReserve();
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reserve.begin < reserve.bytes;
}

}  // namespace

CallLevel::CallLevel(int depth) : outer_(call_depth), added_(depth - call_depth) {
  call_depth = depth;
}

// Fibers that share a thread may end their levels in any order.
CallLevel::~CallLevel() { call_depth = std::max(call_depth - added_, 0); }

int CallLevel::Depth() { return call_depth; }

Status CallLevel::Check(const std::string& callee) const {
  // Finding the main thread's stack takes a while, so ordinary programs never ask.
  constexpr int kShallow = 3;
  if (outer_ < kShallow || (outer_ < kMaxCallDepth && !StackIsNearlyFull())) return OkStatus();
  return absl::ResourceExhaustedError(
      Message(callee, ": calls nest more than ", outer_, " deep",
              outer_ < kMaxCallDepth ? ", which fills the thread's stack" : "",
              "; is the function recursive?"));
}

}  // namespace ug
