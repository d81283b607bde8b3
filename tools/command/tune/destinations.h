// Finds out before a run whether it will be able to save what it makes.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_DESTINATIONS_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_DESTINATIONS_H_

#include <string>

#include "tools/command/options.h"

namespace ug::command {

// Fails if a file cannot be written, or would replace one that the run has another use for. It
// changes nothing.
void CheckDestinations(const Options& options, bool model_is_folder, UG_Status* status);

// Where a signal, or a save that fails, makes the run leave its state.
std::string CheckpointOnStopping(const Tuning& options);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_DESTINATIONS_H_
