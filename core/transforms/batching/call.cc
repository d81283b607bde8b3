// Batching a call.

#include "core/function/recent.h"
#include "core/graph/trace.h"
#include "core/transforms/batching/batcher.h"
#include "core/transforms/batching/control.h"
#include "core/transforms/batching/forms.h"

namespace ug {
namespace {

// A graph for the forms of some operands.
struct BatchedGraph final : Object {
  std::vector<Form> forms;
  int64_t size = 0;
  bool repeats_effects = false;

  Closure closure;
  BatchedValues results;  // Without their tensors.
};

struct BatchedGraphs final : Object {
  Recent<BatchedGraph, 16> recent;
};

StatusOr<Ref<const BatchedGraph>> TraceBatchedCall(Batching& b, const Graph& graph) {
  const auto made = New<BatchedGraph>();
  made->forms = FormsOf(b.operands());
  made->size = b.batch().known_size();
  made->repeats_effects = b.batch().repeats_effects;
  const auto replay = [&](Context& builder, Inputs /*none*/, Outputs& outputs) -> Status {
    BatchedValues inputs;
    for (int i = 0; i < b.num_inputs(); ++i) {
      const Tensor& like = *graph.values[graph.parameters[i]];
      const Form form = made->forms[i];
      inputs.push_back({static_cast<GraphBuilder&>(builder).AddParameter(
                            b.batch().SpecOf(like.spec(), form), "",
                            form == Form::kShared ? like.value() : nullptr),
                        form, like.spec()});
    }
    UG_RETURN_IF_ERROR(ReplayBatched(builder, b.batch(), graph, inputs, made->results));
    Emitter e(builder);
    for (Batched& result : made->results) {
      result = Unpooled(e, b.batch(), result);
      outputs.push_back(std::move(result.tensor));
    }
    return e.status();
  };
  UG_ASSIGN_OR_RETURN(made->closure, TraceBody(b.context(), graph.name, {}, replay));
  return Ref<const BatchedGraph>(made);
}

Status CallBatched(Batching& b) {
  const Graph& graph = b.op().attr("f").As<Graph>();
  Context& context = b.context();
  const bool eager = context.trace() == nullptr;
  if (!b.op().def().infer && !(eager && context.evaluator().compiles())) {
    return ReplayBatched(context, b.batch(), graph, b.operands(), b.results());
  }
  const auto serves = [&, forms = FormsOf(b.operands())](const BatchedGraph& known) {
    return known.forms == forms && known.size == b.batch().known_size() &&
           known.repeats_effects == b.batch().repeats_effects;
  };
  const auto trace = [&] { return TraceBatchedCall(b, graph); };
  UG_ASSIGN_OR_RETURN(
      const Ref<const BatchedGraph> batched,
      eager ? graph.Attachment<BatchedGraphs>().recent.FindOrMake(serves, trace) : trace());
  Outputs inputs, outputs;
  for (const Batched& operand : b.operands()) {
    inputs.push_back(Unpooled(b, b.batch(), operand).tensor);
  }
  UG_RETURN_IF_ERROR(b.status());
  UG_RETURN_IF_ERROR(context.Execute(Op(b.op()).Set("f", batched->closure.graph),
                                     WithCaptures(Borrow(inputs), batched->closure), outputs));
  b.results() = batched->results;
  for (size_t k = 0; k < outputs.size(); ++k) b.results()[k].tensor = std::move(outputs[k]);
  return OkStatus();
}

}  // namespace

void BatchCall(Batching& b) { b.Check(CallBatched(b)); }

}  // namespace ug
