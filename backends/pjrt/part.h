// Runs a graph that is lowered whole, as one program on a device.

#ifndef UNIGRAD_BACKENDS_PJRT_PART_H_
#define UNIGRAD_BACKENDS_PJRT_PART_H_

#include "backends/pjrt/device.h"
#include "core/graph/graph.h"

namespace ug::pjrt {

struct Target {
  Device& device;
  bool tensor_float_32;
};

// The programs are kept with the graph, which always has the same target.
//
// If a loop outgrows its lists or its fuel, the program runs again with more. That is safe, since a
// program has no effects, and one that may run again consumes no argument. If a check fails, the
// host runs the graph, so that the error is the very one that its kernel gives.
Status RunPart(const Graph& graph, const Target& target, Evaluator& evaluator, Inputs inputs,
               Outputs& outputs);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_PART_H_
