#include "core/graph/trace.h"

namespace ug {

StatusOr<OpenTrace> BeginTrace(Context& outer, std::string name, absl::Span<const TensorSpec> specs,
                               Body body) {
  int depth = 0;
  for (const Trace* trace = outer.trace(); trace != nullptr; trace = trace->outer.get()) ++depth;
  if (depth >= kMaxCallDepth) {
    return absl::ResourceExhaustedError(Message(name, ": traces nest more than ", kMaxCallDepth,
                                                " deep; is the function recursive?"));
  }
  OpenTrace trace;
  trace.builder = New<GraphBuilder>(std::move(name), outer);
  for (const TensorSpec& spec : specs)
    trace.parameters.push_back(trace.builder->AddParameter(spec));
  UG_RETURN_IF_ERROR(body(*trace.builder, Borrow(trace.parameters), trace.results));
  // Captures are complete only once the results that come from outside are among them.
  for (const TensorRef& result : trace.results) {
    if (result)
      UG_RETURN_IF_ERROR(trace.builder->Resolve(*result, trace.builder->graph().name).status());
  }
  return trace;
}

StatusOr<Closure> TraceBody(Context& outer, std::string name, absl::Span<const TensorSpec> specs,
                            Body body) {
  UG_ASSIGN_OR_RETURN(const OpenTrace trace, BeginTrace(outer, std::move(name), specs, body));
  return trace.Finish();
}

Outputs AddParametersOf(const Graph& graph, GraphBuilder& builder) {
  Outputs parameters;
  for (const Tensor* like : graph.Tensors(graph.parameters)) {
    parameters.push_back(builder.AddParameter(like->spec(), "", like->value()));
  }
  return parameters;
}

std::vector<TensorSpec> SpecsOf(Inputs tensors) {
  std::vector<TensorSpec> specs;
  for (const Tensor* tensor : tensors) specs.push_back(tensor->spec());
  return specs;
}

std::vector<TensorSpec> ParameterSpecs(const Graph& graph) {
  return SpecsOf(graph.Tensors(graph.parameters));
}

Status CheckArguments(const std::string& user, absl::Span<const TensorSpec> parameters,
                      Inputs arguments) {
  if (arguments.size() != parameters.size()) {
    return InvalidArgument(user, ": takes ", parameters.size(), " inputs, but got ",
                           arguments.size());
  }
  for (int i = 0; i < arguments.size(); ++i) {
    const TensorSpec& given = arguments[i]->spec();
    if (given.dtype != parameters[i].dtype ||
        !(parameters[i].shape.Covers(given.shape) || Unify(given.shape, parameters[i].shape))) {
      return InvalidArgument(user, ": input ", i, " is ", given, ", but the parameter is ",
                             parameters[i]);
    }
  }
  return OkStatus();
}

}  // namespace ug
