// The subcommands. Each prints its results, and leaves any error in the status. `ctx` is a scope
// over an eager context.

#ifndef UNIGRAD_TOOLS_COMMAND_COMMANDS_H_
#define UNIGRAD_TOOLS_COMMAND_COMMANDS_H_

#include "tools/command/graph_file.h"
#include "tools/command/options.h"

namespace ug::command {

// `inspect`, without and with --dot.
void Summarize(const GraphFile& graph);
void Draw(const GraphFile& graph);

// `run` and `grad`.
void Evaluate(UG_Context* ctx, const GraphFile& graph, const Options& options, UG_Status* status);

void Check(UG_Context* ctx, const GraphFile& graph, const Options& options, UG_Status* status);
void Bench(UG_Context* ctx, const GraphFile& graph, const Options& options, UG_Status* status);
void Export(UG_Context* ctx, const GraphFile& graph, const Options& options, UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_COMMANDS_H_
