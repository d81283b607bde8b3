// Tells a mistake in the name of an attribute from an attribute that only TensorFlow reads.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_UNKNOWN_ATTRIBUTES_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_UNKNOWN_ATTRIBUTES_H_

#include "formats/graphdef/format/definition.h"
#include "formats/import/node_reader.h"

namespace ug::graphdef {

using importer::SoughtAttribute;

// Fails if the node leaves out one of `sought`, and has an unknown attribute that may be meant for
// it. `producer` is the graph's version.
Status RefuseMisspellings(const NodeDef& node, absl::Span<const SoughtAttribute> sought,
                          int producer);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_UNKNOWN_ATTRIBUTES_H_
