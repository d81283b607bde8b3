// Turns TensorFlow 1's control flow into synthetic vertices. A "Switch" or "_SwitchN" that remains
// passes input 0 to every output.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_RAISE_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_RAISE_H_

#include "formats/graphdef/format/definition.h"
#include "formats/import/block.h"

namespace ug::graphdef {

using importer::Block;
using importer::Port;
using importer::Region;
using importer::Vertex;

inline bool ClosesLoop(const Vertex& input, const Vertex& reader) {
  return input.op == "NextIteration" && reader.op == "Merge";
}

// Loops come first.
Status RaiseLoops(Block& block);
Status RaiseBranches(Block& block);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_RAISE_H_
