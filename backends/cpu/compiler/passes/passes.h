// The passes that turn a traced graph into one that a plan runs fast. optimize.cc has their order.
// Each takes time linear in the size of the graph and keeps stateful nodes and their order.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_

#include "core/passes/rewrite.h"

namespace ug {

// Those that follow Specialize, in their order. Each keeps the parameters, and may leave dead
// nodes.
absl::Span<const Pass> LaterPasses();

// Replays the graph on exact specs, through every body. Composites and calls are expanded, and each
// op is simplified and, if its result is small and known, folded to a constant. An argument stands
// for a parameter: an outline gives its spec, and a tensor with elements is a constant.
StatusOr<GraphRef> Specialize(const Graph& graph, Inputs arguments, Context& host);

// Emits `op`, or something cheaper with the same result.
Status EmitSimplified(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs);

// Emits `op`, or computes it now if it is small and its inputs are constants.
Status EmitFolded(GraphBuilder& builder, const Op& op, Inputs inputs, Outputs& outputs);

// Drops, through every body, the loop variables and outputs of branches that nothing reads.
StatusOr<GraphRef> PruneControlFlow(const Graph& graph, Context& host);

// Moves out of every loop what is the same on each trip and cannot fail.
StatusOr<GraphRef> HoistInvariants(const Graph& graph, Context& host);

// Packs the right operand of a product once, where it is a constant, the same on each trip of a
// loop or shared by several products. Follows FuseProducts.
StatusOr<GraphRef> PackOperands(const Graph& graph, Context& host);

// Replaces, through every body, loops over scalars and tiny tensors with programs for the register
// machine.
StatusOr<GraphRef> CompileScalarLoops(const Graph& graph, Context& host);

// Lets updates work in place, through every body: copies out the small views of an array that is
// updated, and moves its reads in front of the update. Follows PrepareSliceUpdates.
StatusOr<GraphRef> ReadBeforeUpdating(const Graph& graph, Context& host);

// The passes below see one graph at a time, and optimize.cc applies them to each body.

// Computes equal ops on equal inputs once.
StatusOr<GraphRef> ShareSubexpressions(const Graph& graph, Context& host);

// Makes a step of each matrix product, with the views of its operands and result, a constant
// factor of at most 1, addends, Relu and ReluGrad. The addends count as terms of its sums, whose
// order is free.
StatusOr<GraphRef> FuseProducts(const Graph& graph, Context& host);

// Where a loop only adds small products to a variable, multiplies those of several trips at once.
// Follows FuseProducts.
StatusOr<GraphRef> DeferSums(const Graph& graph, Context& host);

// Joins a convolution with its bias and Relu, and MaxPoolGrad with ReluGrad.
StatusOr<GraphRef> FuseWindows(const Graph& graph, Context& host);

// Turns the update of a slice with constant bounds into a step. Adding to a slice, as the gradient
// of one does, becomes a single step that works in place.
StatusOr<GraphRef> PrepareSliceUpdates(const Graph& graph, Context& host);

// Turns elementwise ops and reductions into steps, as many in one loop as will fit, which read
// through broadcasts and views. Only the order of a reduction's terms changes.
StatusOr<GraphRef> FuseElementwise(const Graph& graph, Context& host);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_
