#include "unigrad/graph.h"

#include "c_api/handles.h"
#include "core/context/registry.h"
#include "core/function/function.h"
#include "core/graph/extract.h"
#include "core/graph/lookup.h"
#include "core/graph/names.h"
#include "core/transforms/reverse/graph_gradients.h"

namespace ug::c {
namespace {

// The value that `tensor` is, or that captures it.
StatusOr<int> ValueOf(const char* function, const GraphBuilder& builder, const Tensor& tensor) {
  if (tensor.trace() == builder.trace()) return tensor.index();
  const Graph& graph = builder.graph();
  for (const Node& node : graph.nodes) {
    if (node.op.Is(OpKind::kParameter) && graph.values[node.outputs[0]]->value() == &tensor) {
      return node.outputs[0];
    }
  }
  return InvalidArgument(function, ": a tensor (", tensor.spec(), ") is not one of '", graph.name,
                         "'");
}

StatusOr<std::vector<int>> ReadValues(const char* function, const char* name,
                                      const GraphBuilder& builder, UG_Tensor* const* array,
                                      int32_t count, Nulls nulls) {
  TensorPointers tensors;
  UG_RETURN_IF_ERROR(ReadTensors(function, name, array, count, tensors, nulls));
  std::vector<int> ids(count, kNoValue);
  for (int i = 0; i < count; ++i) {
    if (tensors[i] == nullptr) continue;
    UG_ASSIGN_OR_RETURN(ids[i], ValueOf(function, builder, *tensors[i]));
  }
  return ids;
}

}  // namespace

extern "C" {

UG_Tensor* UG_FindTensor(UG_Context* graph, const char* name, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_FindTensor", graph));
    UG_RETURN_IF_ERROR(NotNull("UG_FindTensor", {{"name", name}}));
    UG_ASSIGN_OR_RETURN(const int id, builder->names().FindValue("UG_FindTensor", name));
    return graph->Give(builder->graph().values[id]);
  });
}

UG_Buffer* UG_TensorName(const UG_Context* graph, const UG_Tensor* tensor, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_TensorName", graph));
    UG_RETURN_IF_ERROR(NotNull("UG_TensorName", {{"tensor", tensor}}));
    UG_ASSIGN_OR_RETURN(const int id, ValueOf("UG_TensorName", *builder, *Unwrap(tensor)));
    return new UG_Buffer{ValueName(builder->graph(), id)};
  });
}

UG_Tensor* UG_NameTensor(UG_Context* graph, UG_Tensor* tensor, const char* name,
                         UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_NameTensor", graph));
    UG_RETURN_IF_ERROR(NotNull("UG_NameTensor", {{"tensor", tensor}, {"name", name}}));
    UG_RETURN_IF_ERROR(CheckNodeName("UG_NameTensor", name));
    if (const std::string full = graph->name_scope + name; builder->HasNode(full)) {
      return absl::AlreadyExistsError(
          Message("UG_NameTensor: a node is named '", full, "' already"));
    }
    Op identity(Def<"Identity">());
    identity.set_name(name);
    Outputs outputs;
    UG_RETURN_IF_ERROR(graph->context->Execute(identity, {Unwrap(tensor)}, outputs));
    return graph->Give(std::move(outputs[0]));
  });
}

UG_Code UG_AddGradients(UG_Context* graph, UG_Tensor* const* ys, UG_Tensor* const* seeds_or_null,
                        int32_t num_ys, UG_Tensor* const* xs, int32_t num_xs, UG_Tensor** gradients,
                        UG_Status* status) {
  Clear(gradients, num_xs);
  return Guard(status, [&]() -> Status {
    constexpr char kName[] = "UG_AddGradients";
    UG_RETURN_IF_ERROR(
        CheckApart(kName, {"gradients", gradients, num_xs},
                   {{"ys", ys, num_ys}, {"seeds", seeds_or_null, num_ys}, {"xs", xs, num_xs}}));
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf(kName, graph));
    TensorPointers targets;
    TensorPointers seeds;
    TensorPointers sources;
    UG_RETURN_IF_ERROR(ReadTensors(kName, "ys", ys, num_ys, targets));
    UG_RETURN_IF_ERROR(ReadTensors(kName, "seeds", seeds_or_null,
                                   seeds_or_null != nullptr ? num_ys : 0, seeds, Nulls::kAllowed));
    UG_RETURN_IF_ERROR(ReadTensors(kName, "xs", xs, num_xs, sources));
    UG_RETURN_IF_ERROR(CheckArray(kName, "gradients", gradients, num_xs));
    return RunAndGive(kName, graph, gradients, [&](Context& context, Outputs& results) {
      return AddGradients(*builder, context, targets, seeds, sources, results, graph->device);
    });
  });
}

UG_Function* UG_ExtractFunction(UG_Context* graph, UG_Tensor* const* feeds, int32_t num_feeds,
                                UG_Tensor* const* fetches, int32_t num_fetches, UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    constexpr char kName[] = "UG_ExtractFunction";
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf(kName, graph));
    Selection selection{.assumptions = builder->assumptions()};
    UG_ASSIGN_OR_RETURN(selection.feeds,
                        ReadValues(kName, "feeds", *builder, feeds, num_feeds, Nulls::kRefused));
    UG_ASSIGN_OR_RETURN(selection.fetches, ReadValues(kName, "fetches", *builder, fetches,
                                                      num_fetches, Nulls::kAllowed));
    UG_ASSIGN_OR_RETURN(Closure closure,
                        Extract(kName, builder->graph(), selection, builder->evaluator()));
    return HandOver(New<Function>(std::move(closure), graph->runtime).Leak());
  });
}

UG_Buffer* UG_DescribeGraph(const UG_Context* graph, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_DescribeGraph", graph));
    return new UG_Buffer{ToString(builder->graph())};
  });
}

}  // extern "C"
}  // namespace ug::c
