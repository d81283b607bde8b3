// XLA's CompileOptionsProto, which PJRT takes as bytes.

#ifndef UNIGRAD_BACKENDS_PJRT_COMPILE_OPTIONS_H_
#define UNIGRAD_BACKENDS_PJRT_COMPILE_OPTIONS_H_

#include <string>

namespace ug::pjrt {

// For one replica on the device with this id of the plug-in's.
std::string CompileOptions(int device_id);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_COMPILE_OPTIONS_H_
