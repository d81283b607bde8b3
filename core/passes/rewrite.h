// What passes are made of. A pass replays a graph into a new one and changes nodes on the way, so
// the shape rules check everything that it emits.

#ifndef UNIGRAD_CORE_PASSES_REWRITE_H_
#define UNIGRAD_CORE_PASSES_REWRITE_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/builder.h"
#include "core/graph/trace.h"
#include "core/passes/node_facts.h"

namespace ug {

using GraphRef = Ref<const Graph>;

// Emits into `builder` what replaces `node`, whose inputs have become `inputs`. A constant arrives
// as a concrete literal, anything else as a value of `builder`. An output may be an input, a
// literal, or null if nothing will read it.
using Rewriter =
    absl::FunctionRef<Status(GraphBuilder& builder, const Node& node, Inputs inputs, Outputs&)>;

// A graph with the same parameters and results. Nodes that neither the results nor a stateful node
// depend on are dropped unseen. Subgraphs are left as they are.
StatusOr<GraphRef> Rewrite(const Graph& graph, Evaluator& evaluator, Rewriter rewriter);

// For a pass that keeps its own state: replays the needed nodes of `graph` into `builder`.
Status RewriteInto(GraphBuilder& builder, const Graph& graph, Inputs arguments, Rewriter rewriter,
                   Outputs& results);

// Fills a body or branch: gets its builder, its graph, and the arguments.
using BodyRewriter = absl::FunctionRef<Status(GraphBuilder&, const Graph&, Inputs, Outputs&)>;

// A graph with the same parameters, or with parameters of `specs`, filled by `rewriter`.
StatusOr<GraphRef> Refill(const Graph& graph, Evaluator& evaluator, BodyRewriter rewriter,
                          const std::optional<std::vector<TensorSpec>>& specs = {});

// For a pass that makes specs more exact: what it has found of the loop variables that change
// shape. A loop is rebuilt at each retrace of the loop around it, and to find this anew each time
// would double the work at every level.
class ChangingShapes {
 public:
  // For each variable of the loop with this body, a shape that covers those it has been seen in.
  std::vector<std::optional<Shape>>& Of(const Graph& body) {
    auto& entry = found_[&body];
    if (!entry.first)
      entry = {GraphRef(&body), std::vector<std::optional<Shape>>(body.parameters.size())};
    return entry.second;
  }

 private:
  // An entry holds its key, so that no address is reused.
  HashMap<const Graph*, std::pair<GraphRef, std::vector<std::optional<Shape>>>> found_;
};

// Emits a While or If anew for `inputs`, whose specs are as before, or with `changing` may be more
// exact. The invariants of a loop, and all inputs of a branch, reach the bodies as the outer
// tensors themselves. Outputs that are not `used` (empty: all are) may come back null, and so may
// arguments that only they depend on.
Status RebuildControlFlow(GraphBuilder& builder, const Op& op, Inputs inputs,
                          const std::vector<bool>& used, BodyRewriter rewriter, Outputs& outputs,
                          ChangingShapes* changing = nullptr);

// The op with `change` applied to each of its subgraphs.
StatusOr<Op> MapSubgraphs(Op op, absl::FunctionRef<StatusOr<GraphRef>(const Graph&)> change);

using Pass = StatusOr<GraphRef> (*)(const Graph&, Evaluator& evaluator);

inline bool IsControlFlow(const Op& op) { return op.def().control_flow(); }

// The node in `builder` that produces `tensor`; null for a literal or an outer tensor. The pointer
// is good until the next node is added.
const Node* ProducerIn(const GraphBuilder& builder, const Tensor& tensor);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_REWRITE_H_
