// Splits a loop's body or a branch into a forward graph, and a backward graph that reads some of
// its values: the residuals.

#ifndef UNIGRAD_CORE_AUTODIFF_LINEARIZE_H_
#define UNIGRAD_CORE_AUTODIFF_LINEARIZE_H_

#include <vector>

#include "core/autodiff/tape.h"
#include "core/graph/trace.h"

namespace ug {

// A replay of a graph through a tape, in a trace that is still open.
struct ForwardPass {
  OpenTrace trace;
  Ref<Tape> tape;
};

// Watches the parameters that are `active`.
StatusOr<ForwardPass> TraceForward(Context& outer, const Graph& graph,
                                   const std::vector<bool>& active);

// The backward graph of a forward pass. Its parameters are the seeds, the stored residuals, and the
// forward parameters that are at hand; its results are the gradients, never null.
struct BackwardGraph {
  Ref<const Graph> graph;
  int num_seeds = 0;
  Outputs stored;            // The forward values that have to be kept for it.
  std::vector<int> at_hand;  // Positions among the forward parameters.
};

// `seed_specs` describes the gradient of each target. The parameters that are `at_hand` need no
// storing; with `recompute`, neither does what pure ops make of those alone.
StatusOr<BackwardGraph> TraceBackward(const ForwardPass& forward, Inputs targets,
                                      absl::Span<const TensorSpec> seed_specs, Inputs sources,
                                      const std::vector<bool>& at_hand, bool recompute);

// For each value of a backward graph, whether it depends on one of the `seeds` that are true.
std::vector<bool> DependsOnSeeds(const Graph& backward, const std::vector<bool>& seeds);

// For each node of a backward graph, whether one of the results that are `wanted` needs it.
std::vector<bool> NeededFor(const Graph& backward, const std::vector<bool>& wanted);

// Replays a backward graph in which the seeds that are not `present` are zeros. What follows from
// those alone is zero by linearity and is not computed, so a NaN in an unused part stays there.
// An op with no gradient fails it only between a seed that is present and a result that is
// `wanted`.
Status ReplayBackward(const Graph& backward, const std::vector<bool>& present,
                      const std::vector<bool>& wanted, Context& context, Outputs arguments,
                      Outputs& gradients);

}  // namespace ug

#endif  // UNIGRAD_CORE_AUTODIFF_LINEARIZE_H_
