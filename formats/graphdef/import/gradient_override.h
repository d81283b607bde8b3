// Nodes whose gradient the file overrides: by the attribute `_gradient_op_type`, which
// tf.custom_gradient and gradient_override_map set, or by a function of its library.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRADIENT_OVERRIDE_H_
#define UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRADIENT_OVERRIDE_H_

#include <string>

#include "formats/graphdef/import/raise.h"
#include "formats/import/control.h"

namespace ug::graphdef {

// The gradient that the node's attribute names, or "" if it keeps the derivative of its op.
std::string OverridingGradient(const NodeDef& node);

// Gives `outputs`, which the vertex has computed from `inputs`, the gradient that it names. Where
// the file does not say what that is, a gradient through them is an error.
Status OverrideGradient(Context& context, const Block& block, const Vertex& vertex, Inputs inputs,
                        importer::RegionEmitter emit, Outputs& outputs);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_IMPORT_GRADIENT_OVERRIDE_H_
