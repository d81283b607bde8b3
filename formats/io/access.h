// Giving a file that replaces another the same owner, permissions and extended attributes.

#ifndef UNIGRAD_FORMATS_IO_ACCESS_H_
#define UNIGRAD_FORMATS_IO_ACCESS_H_

#include <sys/stat.h>

#include <string>

#include "formats/io/descriptor.h"

namespace ug::files {

// `draft` is a new, private file, and `old` describes the one at `path`. Only the superuser may
// give a file away: where the owner or the group has to change, nobody else gains access by that.
// On failure errno has the cause.
bool InheritAccess(const Descriptor& draft, const std::string& path, const struct stat& old);

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_ACCESS_H_
