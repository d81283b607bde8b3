// Translates a loop, or a run of nodes, for the register machine.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_

#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/scalar/program.h"
#include "core/context/context.h"
#include "core/graph/graph.h"

namespace ug::scalar {

// How a tensor gets into or out of a program.
struct Port {
  enum class Kind {
    kDense,    // `pointer` is at its elements.
    kUpdated,  // The same for an input that the program makes its output of, in place.
    kStack,  // An input that is a list of `row`s, which becomes the output: see Machine::SetStack.
  };

  Kind kind = Kind::kDense;
  int pointer = 0;
  TensorSpec row;
  bool pushed = false;
};

struct Translation {
  Program program;
  std::vector<Port> inputs;
  std::vector<int> outputs;  // Pointers to room for them. -1 for one that is its input.
  std::vector<std::pair<int, TensorRef>> tables;  // Pointers to constants.
  int64_t worth = 0;                              // Of each node once: see WorthOf.
  int lanes = 0;
};

// These give nothing for an op or a tensor that the machine cannot hold.
std::optional<Translation> TranslateLoop(const Op& loop, Inputs inputs, Evaluator& evaluator);
// `nodes` are in order, and read only constants, `inputs` and one another. Of a `batch`, the
// program takes as many examples as it has lanes, and any constant that is batched must be among
// the inputs.
std::optional<Translation> TranslateNodes(const Graph& graph, absl::Span<const Node* const> nodes,
                                          const ValueIds& inputs, const ValueIds& outputs,
                                          int64_t batch, Evaluator& evaluator);

}  // namespace ug::scalar

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_SCALAR_TRANSLATE_H_
