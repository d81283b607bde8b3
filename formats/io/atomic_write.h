// Writing a file so that no crash, kill or full disk can leave a part of it.

#ifndef UNIGRAD_FORMATS_IO_ATOMIC_WRITE_H_
#define UNIGRAD_FORMATS_IO_ATOMIC_WRITE_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "core/base/status.h"

namespace ug::files {

// Writes `pieces` to a new file in the folder of `path`, flushes it to the disk, and renames it to
// `path`. Symbolic links are followed, and a file that is replaced passes on who may use it. A
// pipe, a device or a descriptor such as /dev/stdout cannot be replaced, and is simply written to.
Status WriteAtomically(const std::string& path, absl::Span<const std::string_view> pieces);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_ATOMIC_WRITE_H_
