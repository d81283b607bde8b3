// The one op that calls a graph, whichever runtime runs it. A trace inlines it.

#ifndef UNIGRAD_CORE_FUNCTION_CALL_H_
#define UNIGRAD_CORE_FUNCTION_CALL_H_

#include "core/function/runtime.h"

namespace ug {

// With a null `runtime`, it runs where it is placed, or else where its inputs are.
Op CallOf(GraphRef graph, const Runtime* runtime = nullptr);

// Null unless `op` is a call that names one.
const Runtime* NamedRuntime(const Op& op);

// A graph of the one node `loop`, unplaced, so that a loop outside any graph can be compiled as a
// call is. It is kept with the loop's body.
StatusOr<GraphRef> GraphOfLoop(Evaluator& evaluator, const Op& loop);

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_CALL_H_
