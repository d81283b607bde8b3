// A graph as a StableHLO module, whose function @main computes it.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_MODULE_H_
#define UNIGRAD_BACKENDS_STABLEHLO_MODULE_H_

#include "backends/stablehlo/writer.h"
#include "core/context/evaluator.h"

namespace ug::hlo {

// @main takes the values of the graph's parameters, then `constants`, and then the fuel if it burns
// any. It returns the values of `results`, and then the state unless it cannot fail.
struct Module {
  bool returns_state() const { return burns_fuel || !checks.empty(); }

  std::string text;
  Outputs constants;
  bool burns_fuel = false;
  Items results;  // Only their forms mean anything.
  std::vector<Check> checks;
  // For each of the graph's parameters: whether a result takes over its buffer.
  std::vector<bool> consumes;
};

// Whether a composite is to be kept, and not expanded.
bool HasRule(const Op& op);

// For a graph whose other composites are expanded. `forms` has that of each argument. Those that
// are `donated` are consumed where a result has their type, unless the program may have to run
// again.
StatusOr<Module> WriteModule(const Graph& graph, const Items& forms,
                             const std::vector<bool>& donated, Options options);

// For each node of such a graph that is needed, OK or the reason that a program cannot hold it.
// With `takes_lists`, a list that is a parameter and that only loops read may be on the device.
std::vector<Status> FindObstacles(const Graph& graph, bool takes_lists);

// The text of a function for inputs of these specs, which must be known in full. If a check fails
// in it, every result that is a float is NaN.
StatusOr<std::string> Export(const Closure& closure, absl::Span<const TensorSpec> signature,
                             Evaluator& evaluator);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_MODULE_H_
