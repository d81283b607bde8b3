// Connects a context's deadline, cancellation and polling to the routines of one op.

#ifndef UNIGRAD_BACKENDS_CPU_KERNELS_INTERRUPTIBLE_H_
#define UNIGRAD_BACKENDS_CPU_KERNELS_INTERRUPTIBLE_H_

#include "core/context/evaluator.h"
#include "core/platform/interruption.h"

namespace ug {

// Runs `work`, which returns a Status and calls no code of a user's, unless `evaluator` stops it
// first.
template <typename Work>
Status RunInterruptibly(Evaluator& evaluator, const Work& work) {
  const auto poll = [&evaluator] { return evaluator.Poll(); };
  Interruption interruption(poll);
  Status status = work();
  if (!interruption.status().ok()) return interruption.status();
  return status;
}

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_KERNELS_INTERRUPTIBLE_H_
