// Runs a graph's nodes in a context. Into an eager one that is the reference executor; into a
// tracer, inlining and specialisation; through a tape, differentiation.

#ifndef UNIGRAD_CORE_GRAPH_REPLAY_H_
#define UNIGRAD_CORE_GRAPH_REPLAY_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug {

// Produces the outputs of one node from the tensors that its inputs have become.
using NodeRewrite = absl::FunctionRef<Status(const Node&, Inputs, Outputs&)>;

// `arguments` has a tensor for each parameter; one that nothing reads may be null. A tensor is
// released, and donated, at its last use. A result may be an argument, a literal or null.
Status Replay(const Graph& graph, Context& context, Outputs arguments, Outputs& results);
// The same with `rewrite` in place of executing each node. It is not shown Placeholders, nor
// Consts without a name.
Status Replay(const Graph& graph, NodeRewrite rewrite, Outputs arguments, Outputs& results);

// Takes a reference to each tensor, or the buffer itself of one that is donated.
Outputs TakeArguments(Inputs inputs);

// Marks the nodes that `fetches` depend on, short of `feeds`, and with `keep_stateful` every
// stateful node and what it depends on.
std::vector<bool> NeededNodes(const Graph& graph, absl::Span<const int> feeds,
                              absl::Span<const int> fetches, bool keep_stateful);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_REPLAY_H_
