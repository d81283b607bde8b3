// The runtime of the "mlir" tracing implementation, and of whatever else reaches a plug-in's
// device.

#ifndef UNIGRAD_BACKENDS_PJRT_RUNTIME_H_
#define UNIGRAD_BACKENDS_PJRT_RUNTIME_H_

#include "backends/pjrt/device.h"
#include "core/function/runtime.h"

namespace ug::pjrt {

// What a function of that implementation names. It only stands for those that follow, since the
// call decides the device.
const Runtime& AnyDeviceRuntime();

// The one that runs graphs on `device`, with the precision that the options ask for.
const Runtime& RuntimeOn(Device& device, const EvaluatorOptions& options);

// For an executable of such a runtime: how many of its nodes no program can hold.
size_t CountHostNodes(const Executable& executable);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_RUNTIME_H_
