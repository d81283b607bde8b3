// Traces a piece of C++ into a graph.

#ifndef UNIGRAD_CORE_GRAPH_TRACE_H_
#define UNIGRAD_CORE_GRAPH_TRACE_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/limits.h"
#include "core/graph/builder.h"

namespace ug {

// Emits a computation into the context that it is handed, and appends its outputs.
using Body = absl::FunctionRef<Status(Context&, Inputs, Outputs&)>;

// A trace whose body has run and that can still be added to. It ends when this goes away.
struct OpenTrace {
  OpenTrace() = default;
  OpenTrace(OpenTrace&&) noexcept = default;
  OpenTrace& operator=(OpenTrace&&) noexcept = default;
  ~OpenTrace() {
    if (builder) builder->Abandon();
  }

  StatusOr<Closure> Finish() const { return builder->Finish(Borrow(results)); }

  Ref<GraphBuilder> builder;
  Outputs parameters;
  Outputs results;
};

StatusOr<OpenTrace> BeginTrace(Context& outer, std::string name, absl::Span<const TensorSpec> specs,
                               Body body);
StatusOr<Closure> TraceBody(Context& outer, std::string name, absl::Span<const TensorSpec> specs,
                            Body body);

// Gives `builder` parameters like those of `graph`. What is known of their elements stays known,
// since shapes may follow from it.
Outputs AddParametersOf(const Graph& graph, GraphBuilder& builder);

std::vector<TensorSpec> SpecsOf(Inputs tensors);
std::vector<TensorSpec> ParameterSpecs(const Graph& graph);

// Fails unless there is an argument for each parameter, and none contradicts its spec.
Status CheckArguments(const std::string& user, absl::Span<const TensorSpec> parameters,
                      Inputs arguments);

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_TRACE_H_
