// The backward graph of a loop's body or a branch is traced before anyone has said which gradients
// are present and which are wanted. Once that is known, this tells what the seeds mean for the rest
// of the graph, so that it gives what a sweep op by op would have given.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_SEED_FLOW_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_SEED_FLOW_H_

#include <vector>

#include "core/context/backward.h"
#include "core/graph/graph.h"

namespace ug {

// Up to this size, a pass over all of a gradient costs little more than one over a slice.
inline constexpr int64_t kFewElements = 256;

// What flows into a value. Where several meet, the last of these prevails.
struct Flow {
  enum Kind {
    kNothing,  // It depends on no seed.
    kAbsent,   // It depends on absent seeds, and so is zero by linearity.
    kPresent,
    kMissing,  // A present seed reaches it through an op that has no gradient.
  };

  Kind kind = kNothing;
  const Status* error = nullptr;  // With kMissing. The graph owns it.
  bool sure = false;              // Whether a seed reaches it in every trip and every branch.
};
using Flows = std::vector<Flow>;

// kPresent or kAbsent.
inline Flow SeedFlow(const Cotangent& seed) {
  return {.kind = seed.sum ? Flow::kPresent : Flow::kAbsent, .sure = seed.sum && seed.sure};
}

// For a loop's body, each result is the parameter in the same position of the next trip.
enum class Trips { kOne, kMany };

// The flow into each value, from that into the first parameters. Loops and branches in the graph
// are followed variable by variable.
Flows FollowSeeds(const Graph& backward, const Flows& seeds, Trips trips);

// Fails a rule that is not provisional if it wants the gradient of input `i` and that is missing.
bool RequireGradient(Backward& b, int i, const Flow& flow);

// Adds to the gradient of each wanted input a mark, which stands for `error` in a provisional
// sweep.
Status MarkMissingGradient(Backward& b, const Status& error);

// Replays a backward graph with zeros in place of what is absent, so that a NaN in a part whose
// results are unused stays there. It arms the guards of what is only sometimes absent.
Status ReplayBackward(const Graph& backward, const Flows& seeds, Context& context,
                      Outputs arguments, Outputs& gradients);

// Whether the gradient gathered so far for input `i` goes through the backward graphs, which add to
// it, so that a slice costs only that. A narrow float would be summed in its own precision there,
// so it does only if it is large and is sliced.
bool PassesSumThrough(Backward& b, int i);

// Adds the results of a backward graph, which are gradients and then the reaches of those at the
// positions `with_reach`, to those of `inputs`. An absent flow leaves one out.
void AddResults(Backward& b, const std::vector<int>& inputs, const std::vector<int>& with_reach,
                const Flows& flows, Outputs results);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_SEED_FLOW_H_
