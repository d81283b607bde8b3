// Gradients for a graph that was built with no tape: a tape is shown its nodes after the fact.

#ifndef UNIGRAD_CORE_TRANSFORMS_REVERSE_GRAPH_GRADIENTS_H_
#define UNIGRAD_CORE_TRANSFORMS_REVERSE_GRAPH_GRADIENTS_H_

#include "core/graph/builder.h"

namespace ug {

// As Tape::Gradient, with `into` the builder or a context over it. A loop or branch between `xs`
// and `ys` gives way to its storing twin, which takes over its name and values. Nodes may move.
Status AddGradients(GraphBuilder& builder, Context& into, Inputs ys, Inputs seeds, Inputs xs,
                    Outputs& gradients, int device);

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_REVERSE_GRAPH_GRADIENTS_H_
