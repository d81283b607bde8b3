// Eager ops on a device. Each is compiled as a function of one op, once for each signature.

#ifndef UNIGRAD_BACKENDS_PJRT_SINGLE_OP_H_
#define UNIGRAD_BACKENDS_PJRT_SINGLE_OP_H_

#include "backends/pjrt/device.h"

namespace ug::pjrt {

// `op` is not placed, and holds no graph that it runs. Its inputs are concrete, on any device.
// Results that follow from shapes alone, and those of an op that only the host can run, are on the
// host.
Status ExecuteOn(Device& device, Evaluator& evaluator, const Op& op, Inputs inputs,
                 Outputs& outputs);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_SINGLE_OP_H_
