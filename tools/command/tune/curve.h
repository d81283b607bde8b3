// The loss of a run, drawn as SVG.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_CURVE_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_CURVE_H_

#include <string>

#include "tools/command/tune/state.h"

namespace ug::command {

// The state has had at least one step.
void SaveCurve(const std::string& path, const std::string& title, const State& state,
               int64_t steps_per_epoch, UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_CURVE_H_
