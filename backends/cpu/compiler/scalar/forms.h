// Which nodes the register machine takes, and how long a plan would take for them.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FORMS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FORMS_H_

#include "core/graph/graph.h"

namespace ug::scalar {

// How a node is written out.
enum class Form {
  kNone,
  kElementwise,
  kReduction,
  kCumulative,
  kPosition,  // Of the largest or the smallest.
  kProduct,
  kFactorisation,
  kMove,
  kScatterAdd,
  // With indices that only the run knows.
  kGatherRows,
  kScatterRows,
};

// A batch is a long first axis of small examples, of which the machine takes one for each lane.
// Where there is none its length is 0.
inline bool IsBatched(const Shape& shape, int64_t batch) {
  return batch > 0 && shape.rank() > 0 && shape[0] == batch;
}

Form FormOf(const Graph& graph, const Node& node, int64_t batch = 0);

// Whether a tensor is small enough to have a cell for each element.
bool IsSmall(const TensorSpec& spec);

// Whether the node has a form, gives small tensors and changes nothing in place.
bool IsSmallWork(const Graph& graph, const Node& node);

// The batch for whose examples the node does small work, each apart from the others; or 0.
int64_t BatchOf(const Graph& graph, const Node& node);

// How long a plan takes for the node, or for `lanes` examples of its batch, in the time that
// generated code takes for one op.
int64_t WorthOf(const Graph& graph, const Node& node, int64_t batch, int lanes);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_FORMS_H_
