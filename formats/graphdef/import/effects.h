// Finds the vertices that matter for more than their outputs: checks, and writes to variables.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_EFFECTS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_EFFECTS_H_

#include <vector>

#include "formats/graphdef/import/raise.h"

namespace ug::graphdef {

// Sets Vertex::checks, and returns the vertices that are or hold a check with an effect.
std::vector<int> MarkChecks(Block& block);

// Sets Vertex::writes and after_write, once loops and branches have been raised. Returns the
// vertices outside those that write.
std::vector<int> MarkWrites(Block& block);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_EFFECTS_H_
