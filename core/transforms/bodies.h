// Running the graphs that an op holds, for the transforms that make new ones of them.

#ifndef UNIGRAD_CORE_TRANSFORMS_BODIES_H_
#define UNIGRAD_CORE_TRANSFORMS_BODIES_H_

#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug {

// As Replay, without the nodes that no result needs. A transform leaves many, and the next one
// would multiply them.
Status ReplayNeeded(const Graph& graph, Context& context, Outputs arguments, Outputs& results);

// A Body that replays the closure, which must outlive it.
struct Replaying {
  Status operator()(Context& context, Inputs inputs, Outputs& outputs) const;

  const Closure& closure;
};

// The variables that a loop's body changes.
std::vector<int> CarriedVariables(const Graph& body);

// Emits a loop with these for its condition and body.
Status EmitLoopOf(Context& context, const Closure& condition, const Closure& body, Inputs initial,
                  Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_BODIES_H_
