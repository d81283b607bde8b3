// How the operands that count axes change when a batch axis goes in front.

#ifndef UNIGRAD_CORE_OPS_BATCHING_OPERANDS_H_
#define UNIGRAD_CORE_OPS_BATCHING_OPERANDS_H_

#include "core/context/batching.h"

namespace ug {

// Axes of an example as axes of the batch.
Expr BehindBatch(const Expr& axes);

// A vector with one more element in front.
Expr Prepended(int64_t first, const Expr& vector);

// `x`, of the given rank, with axis `from` moved to the position `to`.
Expr MovedAxis(const Expr& x, int rank, int from, int to);

// Whether any of the inputs from `first` to `last` is batched.
bool AnyBatched(const Batching& b, int first, int last);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_BATCHING_OPERANDS_H_
