// Emits the vertices that have regions: loops, branches and calls.

#ifndef UNIGRAD_FORMATS_IMPORT_CONTROL_H_
#define UNIGRAD_FORMATS_IMPORT_CONTROL_H_

#include "absl/functional/function_ref.h"
#include "core/context/context.h"
#include "formats/import/block.h"

namespace ug::importer {

// Emits what a region's results need, and appends those.
using RegionEmitter =
    absl::FunctionRef<Status(const Region&, Context&, Inputs arguments, Outputs&)>;

// Any `inputs` after the vertex's own go to `emit` as further arguments. For a loop's body or a
// branch it appends as many further results, which become further outputs.
Status EmitControlFlow(Context& context, const Vertex& vertex, Inputs inputs, RegionEmitter emit,
                       Outputs& outputs);

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_CONTROL_H_
