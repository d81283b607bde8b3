// Connects a context's deadline, cancellation and polling to the routines of one op.

#ifndef UNIGRAD_BACKENDS_EAGER_INTERRUPTIBLE_H_
#define UNIGRAD_BACKENDS_EAGER_INTERRUPTIBLE_H_

#include "backends/cpu/threads/interruption.h"
#include "backends/eager/eager_context.h"

namespace ug {

// Runs `work`, which returns a Status and calls no code of a user's, unless `host` stops it first.
template <typename Work>
Status RunInterruptibly(EagerContext& host, const Work& work) {
  const auto poll = [&host] { return host.Poll(); };
  cpu::Interruption interruption(poll);
  Status status = work();
  if (!interruption.status().ok()) return interruption.status();
  return status;
}

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_INTERRUPTIBLE_H_
