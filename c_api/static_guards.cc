// A child that is forked while another thread initialises a static variable would wait for that
// thread for ever. The linker sends the library's calls of the C++ runtime's guards here (--wrap),
// so that every such initialiser holds the fork gate.

#include <cxxabi.h>

#include "core/platform/fork.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

int __real___cxa_guard_acquire(abi::__guard* guard);
void __real___cxa_guard_release(abi::__guard* guard);
void __real___cxa_guard_abort(abi::__guard* guard);

int __wrap___cxa_guard_acquire(abi::__guard* guard) {
  ug::ForkGate::lock();
  const int must_initialize = __real___cxa_guard_acquire(guard);
  if (must_initialize == 0) ug::ForkGate::unlock();
  return must_initialize;
}

void __wrap___cxa_guard_release(abi::__guard* guard) {
  __real___cxa_guard_release(guard);
  ug::ForkGate::unlock();
}

void __wrap___cxa_guard_abort(abi::__guard* guard) {
  __real___cxa_guard_abort(guard);
  ug::ForkGate::unlock();
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
