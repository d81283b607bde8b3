// Splits a loop's body or a branch into a forward graph, and a backward graph that reads some of
// its values: the residuals.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_LINEARIZE_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_LINEARIZE_H_

#include <vector>

#include "core/graph/trace.h"
#include "core/transforms/reverse/tape.h"

namespace ug {

// A replay of a graph through a tape, in a trace that is still open.
struct ForwardPass {
  OpenTrace trace;
  Ref<Tape> tape;
};

// Watches the parameters that are `active`, of which some are `exposed`: see reach.h.
Status WatchParameters(Tape& tape, Inputs parameters, const std::vector<bool>& active,
                       const std::vector<bool>& exposed);
StatusOr<ForwardPass> TraceForward(Context& outer, const Graph& graph,
                                   const std::vector<bool>& active,
                                   const std::vector<bool>& exposed);

// The targets or the sources of a backward graph.
struct Ends {
  void Add(Tensor* tensor, bool reach) {
    if (reach) with_reach.push_back(static_cast<int>(tensors.size()));
    tensors.push_back(tensor);
  }

  TensorPointers tensors;
  std::vector<int> with_reach;  // The positions of those whose gradient comes with its reach.
};

// The backward graph of a forward pass. Its parameters are the seeds, their reaches, the stored
// residuals, and the forward parameters that are at hand. Its results are the gradients and their
// reaches, never null.
struct BackwardGraph {
  Ref<const Graph> graph;
  Outputs stored;            // The forward values that have to be kept for it.
  std::vector<int> at_hand;  // Positions among the forward parameters.
};

// `seed_specs` describes the gradient of each target. The parameters that are `at_hand` need no
// storing; with `recompute`, neither does what pure ops make of those alone.
StatusOr<BackwardGraph> TraceBackward(const ForwardPass& forward, const Ends& targets,
                                      absl::Span<const TensorSpec> seed_specs, const Ends& sources,
                                      const std::vector<bool>& at_hand, bool recompute);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_LINEARIZE_H_
