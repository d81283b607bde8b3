// What the options ask of a graph, as one function and its arguments.

#ifndef UNIGRAD_TOOLS_COMMAND_COMPUTATION_H_
#define UNIGRAD_TOOLS_COMMAND_COMPUTATION_H_

#include <vector>

#include "tools/command/model_graph.h"
#include "tools/command/options.h"

namespace ug::command {

// Tensors of a graph, and the values that stand in for them.
struct Feeds {
  Tensors tensors;
  Tensors values;

  // -1 if the tensor is not fed.
  int IndexOf(const UG_Tensor* tensor) const;
};

// `ctx` is a scope, here and below, and owns the tensors that are made.
Feeds LoadFeeds(UG_Context* ctx, const ModelGraph& graph, const std::vector<Binding>& bindings,
                UG_Status* status);

// Feeds `tensor` the value that it has anyway, which makes it an input.
void FeedItsOwnValue(UG_Context* ctx, const ModelGraph& graph, UG_Tensor* tensor, Feeds& feeds,
                     UG_Status* status);

struct Computation {
  Owned<UG_Function> function;
  Tensors arguments;

  // All NULL on failure.
  Tensors Call(UG_Context* ctx, UG_Status* status) const;
};

// A function that calls `whole`, and is traced anew for the shapes of its arguments. Those take the
// place of the arguments of `whole` from `first` on.
Owned<UG_Function> Varying(const char* name, Computation whole, int first, UG_Status* status);

// The function gives each --fetch; or else the gradient for each --wrt, and then --of. It is traced
// for the arguments' exact shapes and compiled as a whole at its first call. Each node runs once in
// a call. Warns of any --wrt that is unconnected.
Computation Prepare(UG_Context* ctx, const ModelGraph& graph, const Options& options,
                    UG_Status* status);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_COMPUTATION_H_
