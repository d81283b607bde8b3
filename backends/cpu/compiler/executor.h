// Runs graphs through plans, compiled once for each signature.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_EXECUTOR_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_EXECUTOR_H_

#include <string>

#include "core/graph/graph.h"

namespace ug {

class EagerContext;

// Whether `op` holds graphs that RunCompiled can run: a call, a loop or a branch.
bool IsCompilable(const Op& op);

// Runs such an op on concrete inputs. A graph that cannot be compiled for them, as when a branch
// that may never be taken has a shape error, is replayed op by op instead.
Status RunCompiled(EagerContext& host, const Op& op, Inputs inputs, Outputs& outputs);

// Runs such an op with no plan of its own: op by op or, if its graph places any node, as one call
// on each device, which may have a plan in turn.
Status RunUncompiled(EagerContext& host, const Op& op, Inputs inputs, Outputs& outputs);

// Whether `op` is such an op, and the graph that it would run places any node.
bool HoldsPlacedNodes(const Op& op, Inputs inputs);

// The plan that a call of `graph` on inputs like these runs, as text.
StatusOr<std::string> DescribePlan(EagerContext& host, const Graph& graph, Inputs inputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_EXECUTOR_H_
