// How the eager context runs a call, a loop or a branch: through a runtime, on several devices, or
// op by op.

#ifndef UNIGRAD_BACKENDS_EAGER_GRAPH_CALLS_H_
#define UNIGRAD_BACKENDS_EAGER_GRAPH_CALLS_H_

#include <string>

#include "backends/eager/eager_context.h"

namespace ug {

// `op` is of one of those kinds, and its inputs are concrete.
Status RunGraph(EagerContext& context, const Op& op, Inputs inputs, Outputs& outputs);

// Whether `op` is such an op, and the graph that it would run is split by the devices of its nodes.
bool RunsOnSeveralDevices(Evaluator& evaluator, const Op& op, Inputs inputs);

// What a call on inputs like these runs, as text.
StatusOr<std::string> DescribeCall(Evaluator& evaluator, const Op& call, Inputs inputs);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_GRAPH_CALLS_H_
