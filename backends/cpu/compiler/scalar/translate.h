// Translates a While node for the register machine.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_

#include <optional>

#include "backends/cpu/scalar/program.h"
#include "core/context/context.h"

namespace ug::scalar {

// Nothing if the loop has an op or a tensor that the machine cannot hold, or would be slower at.
std::optional<CellProgram> Translate(const Op& loop, Evaluator& evaluator);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_
