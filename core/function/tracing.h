// The tracing implementations, registered by name, and the default among them.

#ifndef UNIGRAD_CORE_FUNCTION_TRACING_H_
#define UNIGRAD_CORE_FUNCTION_TRACING_H_

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace ug {

class Runtime;

// What becomes of a function when it is called.
struct TracingImplementation {
  std::string name;
  // Whether the function is traced, once for each signature, and its graph run. If not, its body
  // runs op by op in the caller's context.
  bool traces = true;
  // Who runs the graph; null for the evaluator's own runtime.
  const Runtime* runtime = nullptr;
};

// The first one registered becomes the default. `implementation` must never be destroyed. False
// if the name is taken.
bool RegisterTracingImplementation(std::string name, const TracingImplementation& implementation);

// An unknown name fails and lists the known ones.
StatusOr<const TracingImplementation*> FindTracingImplementation(std::string_view name);
Status SetDefaultTracingImplementation(std::string_view name);
const TracingImplementation& DefaultTracingImplementation();

}  // namespace ug

#endif  // UNIGRAD_CORE_FUNCTION_TRACING_H_
