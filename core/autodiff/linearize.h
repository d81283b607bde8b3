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

}  // namespace ug

#endif  // UNIGRAD_CORE_AUTODIFF_LINEARIZE_H_
