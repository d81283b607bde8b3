#include "core/function/callee.h"

#include "core/context/registry.h"
#include "core/graph/trace.h"

namespace ug {

GraphCallee::GraphCallee(Ref<const Graph> graph, const Runtime* runtime)
    : graph_(std::move(graph)),
      runtime_(runtime),
      call_(Def<"PartitionedCall">(), {{"f", graph_}}) {}

bool GraphCallee::DelegatesIn(Context& context) const {
  return runtime_ != nullptr && context.trace() == nullptr && runtime_->Serves(context.host());
}

Status GraphCallee::Call(Context& context, Inputs inputs, Outputs& outputs) const {
  if (!DelegatesIn(context)) return context.Execute(call_, inputs, outputs);
  const Op op(Def<"_DelegatedCall">(), {{"callee", Ref<const GraphCallee>(this)}});
  return context.Execute(op, inputs, outputs);
}

StatusOr<Ref<const Program>> GraphCallee::ProgramFor(Context& host, Inputs inputs) const {
  std::vector<TensorSpec> signature = ParameterSpecs(*graph_);
  UG_RETURN_IF_ERROR(CheckArguments(graph_->name, signature, inputs));
  for (int i = 0; i < inputs.size(); ++i) {
    // The lists that a loop leaves for its gradient would call for a program for each trip count.
    if (inputs[i]->dtype() != DType::kVariant) signature[i] = inputs[i]->spec();
  }
  const auto serves = [&](const Compiled& compiled) { return compiled.signature == signature; };
  const auto compile = [&]() -> StatusOr<Ref<Compiled>> {
    Ref<Compiled> compiled = New<Compiled>();
    compiled->signature = signature;
    UG_ASSIGN_OR_RETURN(compiled->program, runtime_->Compile(host, *graph_, signature));
    return compiled;
  };
  UG_ASSIGN_OR_RETURN(const Ref<const Compiled> compiled, programs_.FindOrMake(serves, compile));
  return compiled->program;
}

}  // namespace ug
