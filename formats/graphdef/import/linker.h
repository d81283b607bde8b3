// Turns a GraphDef into blocks. Whatever is wrong with its structure is an error here; what is
// wrong with one node is left for when that node is needed.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_LINKER_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_LINKER_H_

#include <deque>

#include "formats/graphdef/import/raise.h"

namespace ug::graphdef {

// The graph's own block first, then those of the functions that it uses. They point into `graph`.
StatusOr<std::deque<Block>> Link(const GraphDef& graph);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_LINKER_H_
