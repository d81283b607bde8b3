// The CPU's own passes, which follow those of core/passes. runtime.cc has their order.
// Each takes time linear in the size of the graph and keeps stateful nodes and their order.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_

#include "core/passes/passes.h"

namespace ug {

// Puts casts around each op whose kernel lacks its dtype, through every body, as the eager context
// does. The later passes rely on it.
StatusOr<GraphRef> WidenNarrowOps(const Graph& graph, Evaluator& evaluator);

// Packs the right operand of a product once, where it is a constant, the same on each trip of a
// loop or shared by several products. Follows FuseProducts.
StatusOr<GraphRef> PackOperands(const Graph& graph, Evaluator& evaluator);

// Replaces, through every body, loops over scalars and small tensors with programs for the register
// machine.
StatusOr<GraphRef> CompileScalarLoops(const Graph& graph, Evaluator& evaluator);

// Lets updates work in place, through every body: copies out the small views of an array that is
// updated, and moves its reads in front of the update. Follows PrepareSliceUpdates.
StatusOr<GraphRef> ReadBeforeUpdating(const Graph& graph, Evaluator& evaluator);

// The passes below see one graph at a time, and runtime.cc applies them to each body.

// Turns a split into a few parts into slices.
StatusOr<GraphRef> SplitIntoViews(const Graph& graph, Evaluator& evaluator);

// Works on the few elements of an identity matrix, and of what elementwise ops and slices make of
// it, and not on the whole array. Follows FoldIndices.
StatusOr<GraphRef> KeepSparse(const Graph& graph, Evaluator& evaluator);

// Turns the integers and bools that follow from constants alone into constants, up to some
// megabytes. An index expression in a model is then paid for once.
StatusOr<GraphRef> FoldIndices(const Graph& graph, Evaluator& evaluator);

// Makes a step of each run of ops on scalars and small tensors, for the register machine, where
// that is faster than the steps that the later passes would make.
StatusOr<GraphRef> CompileScalarRuns(const Graph& graph, Evaluator& evaluator);
// The same for ops on long batches of small examples, as vmap makes them. Each lane has an example.
StatusOr<GraphRef> CompileBatchRuns(const Graph& graph, Evaluator& evaluator);

// Makes a step of each matrix product, with the views of its operands and result, a constant
// factor of at most 1, addends, Relu and ReluGrad. The addends count as terms of its sums, whose
// order is free.
StatusOr<GraphRef> FuseProducts(const Graph& graph, Evaluator& evaluator);

// Where a loop only adds small products to a variable, multiplies those of several trips at once.
// Follows FuseProducts.
StatusOr<GraphRef> DeferSums(const Graph& graph, Evaluator& evaluator);

// Joins a convolution with its bias and Relu, and MaxPoolGrad with ReluGrad.
StatusOr<GraphRef> FuseWindows(const Graph& graph, Evaluator& evaluator);

// Turns the update of a slice with constant bounds into a step. Adding to a slice, as the gradient
// of one does, becomes a single step that works in place.
StatusOr<GraphRef> PrepareSliceUpdates(const Graph& graph, Evaluator& evaluator);

// Turns elementwise ops and reductions into steps, as many in one loop as will fit, which read
// through broadcasts and views. Only the order of a reduction's terms changes.
StatusOr<GraphRef> FuseElementwise(const Graph& graph, Evaluator& evaluator);

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PASSES_PASSES_H_
