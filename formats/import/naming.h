// Keeps a node's name and output numbers when it is rewritten to other nodes.

#ifndef UNIGRAD_FORMATS_IMPORT_NAMING_H_
#define UNIGRAD_FORMATS_IMPORT_NAMING_H_

#include <string>

#include "core/graph/builder.h"

namespace ug::importer {

// The builder's nodes from `first` on stand for one node called `name`. Makes `outputs` those of a
// node of that name, adding an Identity where need be, and puts the others in its scope. The
// builder must not name its nodes yet.
Status NameOutputs(GraphBuilder& builder, size_t first, const std::string& name, Outputs& outputs);

// Whether a parameter of this name was given none, and has one made from its op's.
bool IsUnnamed(std::string_view name);

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_NAMING_H_
