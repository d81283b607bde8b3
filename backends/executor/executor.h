// Runs graphs through plans, compiled once for each signature.

#ifndef UNIGRAD_BACKENDS_EXECUTOR_EXECUTOR_H_
#define UNIGRAD_BACKENDS_EXECUTOR_EXECUTOR_H_

#include <string>

#include "core/graph/graph.h"

namespace ug {

class EagerContext;

// Whether `op` holds graphs that RunCompiled can run: a call, a loop or a branch.
bool IsCompilable(const Op& op);

// Runs such an op on concrete inputs. A graph that cannot be compiled for them, as when a branch
// that may never be taken has a shape error, is replayed op by op instead.
Status RunCompiled(EagerContext& host, const Op& op, Inputs inputs, Outputs& outputs);

// The plan that a call of `graph` on inputs like these runs, as text.
StatusOr<std::string> DescribePlan(EagerContext& host, const Graph& graph, Inputs inputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EXECUTOR_EXECUTOR_H_
