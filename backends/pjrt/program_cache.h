// Compiled programs in a folder, which any number of processes may share.

#ifndef UNIGRAD_BACKENDS_PJRT_PROGRAM_CACHE_H_
#define UNIGRAD_BACKENDS_PJRT_PROGRAM_CACHE_H_

#include "backends/pjrt/plugin.h"

namespace ug::pjrt {

// The program from the folder, or else a new one, which is then stored there. It fails if there can
// be no such folder, but an entry that is damaged or cannot be written only costs the compiling.
StatusOr<std::unique_ptr<Program>> CompileCached(const Plugin& plugin, int device,
                                                 const std::string& text,
                                                 const std::string& folder);

}  // namespace ug::pjrt

#endif  // UNIGRAD_BACKENDS_PJRT_PROGRAM_CACHE_H_
