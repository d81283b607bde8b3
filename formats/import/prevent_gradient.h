// Stands in for a custom gradient that a file does not hold.

#ifndef UNIGRAD_FORMATS_IMPORT_PREVENT_GRADIENT_H_
#define UNIGRAD_FORMATS_IMPORT_PREVENT_GRADIENT_H_

#include <string>

#include "core/context/context.h"

namespace ug::importer {

// Makes a gradient of `outputs` fail with `message`. That holds for one with respect to `inputs`
// even where the ops between them pass none on, as a rounding does.
Status PreventGradient(Context& context, const std::string& message, Inputs inputs,
                       Outputs& outputs);

}  // namespace ug::importer

#endif  // UNIGRAD_FORMATS_IMPORT_PREVENT_GRADIENT_H_
