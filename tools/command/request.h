// Fills in what a command line leaves to the model and the files.

#ifndef UNIGRAD_TOOLS_COMMAND_REQUEST_H_
#define UNIGRAD_TOOLS_COMMAND_REQUEST_H_

#include "tools/command/model_graph.h"
#include "tools/command/options.h"

namespace ug::command {

// Gives `options` the default fetches, and a feed with a name for each array of a file that came
// with none. Returns the graph that has all the tensors that they then name.
ModelGraph Resolve(const UG_LoadedModel* model, Options& options, UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_REQUEST_H_
