// The subcommands. Each prints its results, and leaves any error in the status. `ctx` is a scope
// over an eager context.

#ifndef UNIGRAD_TOOLS_COMMAND_COMMANDS_H_
#define UNIGRAD_TOOLS_COMMAND_COMMANDS_H_

#include "tools/command/model_graph.h"
#include "tools/command/options.h"

namespace ug::command {

void Inspect(UG_Context* ctx, const Options& options, UG_Status* status);

// `run` and `grad`.
void Evaluate(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status);

void Check(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status);
void Bench(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status);
void Export(UG_Context* ctx, const ModelGraph& graph, const Options& options, UG_Status* status);

// A signal that stops it leaves the status CANCELLED.
void Tune(UG_Context* ctx, UG_LoadedModel* model, const ModelGraph& graph, const Options& options,
          UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_COMMANDS_H_
