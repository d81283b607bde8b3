// What holds for the whole process.

#ifndef UNIGRAD_CPP_PROCESS_H_
#define UNIGRAD_CPP_PROCESS_H_

#include <string>

#include "unigrad/cpp/call.h"

namespace unigrad {

// Of the library, as "MAJOR.MINOR.PATCH".
inline std::string Version() { return UG_Version(); }

// Sets how the functions that are made from now on run: "graphdef", the default, traces and
// compiles them, "mlir" does so for a device of a PJRT plug-in, and "eager" runs them op by op,
// which is how one debugs them.
inline void SetTracingImplementation(const std::string& name) {
  detail::Call(UG_SetTracingImplementation, name.c_str());
}
inline std::string GetTracingImplementation() { return UG_GetTracingImplementation(); }

// The most bytes that the library's buffers may take, or 0 for no limit.
inline void SetMemoryLimit(size_t bytes) { detail::Call(UG_SetMemoryLimit, bytes); }

// Loads a shared object of ops, for Op, or of tracing implementations.
inline void LoadPlugin(const std::string& path) { detail::Call(UG_LoadPlugin, path.c_str()); }

}  // namespace unigrad

#endif  // UNIGRAD_CPP_PROCESS_H_
