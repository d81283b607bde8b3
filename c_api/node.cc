#include <algorithm>

#include "c_api/handles.h"
#include "core/context/device.h"
#include "core/graph/builder.h"
#include "core/graph/lookup.h"
#include "unigrad/graph.h"

struct UG_Node {
  UG_Op handle;
  std::string name;
  std::string device;
  ug::Outputs inputs;
  ug::Outputs outputs;
};

namespace ug::c {
namespace {

UG_Node* NewNode(const Graph& graph, int n) {
  const Op& op = graph.nodes[n].op;
  const auto retained = [&](const ValueIds& ids) {
    const TensorPointers tensors = graph.Tensors(ids);
    return Outputs(tensors.begin(), tensors.end());
  };
  return new UG_Node{{op},
                     std::string(op.name()),
                     op.device() == kAnyDevice ? "" : DeviceName(op.device()),
                     retained(graph.nodes[n].inputs),
                     retained(graph.nodes[n].outputs)};
}

int32_t Count(const UG_Node* node, Outputs UG_Node::*list) {
  return node != nullptr ? static_cast<int32_t>((node->*list).size()) : -1;
}

UG_Tensor* At(const UG_Node* node, Outputs UG_Node::*list, int32_t index) {
  return index >= 0 && index < Count(node, list) ? Wrap((node->*list)[index].get()) : nullptr;
}

StatusOr<int> AttrIndex(const char* function, const UG_Node* node, const char* name,
                        AttrKind kind) {
  UG_RETURN_IF_ERROR(NotNull(function, {{"node", node}, {"name", name}}));
  const std::vector<AttrDef>& attrs = node->handle.op.def().attrs;
  const auto found = std::ranges::find(attrs, name, &AttrDef::name);
  if (found == attrs.end()) {
    return InvalidArgument(function, ": '", node->name, "' (", node->handle.op.type(),
                           ") has no attribute '", name, "'");
  }
  if (found->kind != kind) {
    return InvalidArgument(function, ": attribute '", name, "' of '", node->name, "' is ",
                           NameOf(found->kind), ", not ", NameOf(kind));
  }
  return static_cast<int>(found - attrs.begin());
}

}  // namespace

extern "C" {

int32_t UG_NumNodes(UG_Context* graph, UG_Status* status) {
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_NumNodes", graph));
    return static_cast<int32_t>(builder->graph().nodes.size());
  });
}

UG_Node* UG_GetNode(UG_Context* graph, int32_t index, UG_Status* status) {
  return GuardNew<UG_Node>(status, [&]() -> StatusOr<UG_Node*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_GetNode", graph));
    if (const size_t count = builder->graph().nodes.size(); index < 0 || index >= count) {
      return InvalidArgument("UG_GetNode: index ", index, " is outside [0, ", count, ")");
    }
    return NewNode(builder->graph(), index);
  });
}

UG_Node* UG_FindNode(UG_Context* graph, const char* name, UG_Status* status) {
  return GuardNew<UG_Node>(status, [&]() -> StatusOr<UG_Node*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_FindNode", graph));
    UG_RETURN_IF_ERROR(NotNull("UG_FindNode", {{"name", name}}));
    UG_ASSIGN_OR_RETURN(const int n, FindNode("UG_FindNode", builder->graph(), name));
    return NewNode(builder->graph(), n);
  });
}

void UG_DeleteNode(UG_Node* node) { delete node; }

const char* UG_NodeName(const UG_Node* node) {
  return node != nullptr ? node->name.c_str() : nullptr;
}

const char* UG_NodeOpType(const UG_Node* node) {
  return node != nullptr ? node->handle.op.type().c_str() : nullptr;
}

const UG_Op* UG_NodeOp(const UG_Node* node) { return node != nullptr ? &node->handle : nullptr; }

const char* UG_NodeDevice(const UG_Node* node) {
  return node != nullptr ? node->device.c_str() : nullptr;
}

int32_t UG_NodeNumInputs(const UG_Node* node) { return Count(node, &UG_Node::inputs); }

UG_Tensor* UG_NodeInput(const UG_Node* node, int32_t index) {
  return At(node, &UG_Node::inputs, index);
}

int32_t UG_NodeNumOutputs(const UG_Node* node) { return Count(node, &UG_Node::outputs); }

UG_Tensor* UG_NodeOutput(const UG_Node* node, int32_t index) {
  return At(node, &UG_Node::outputs, index);
}

const UG_Tensor* UG_NodeAttrTensor(const UG_Node* node, const char* name, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(const int i, AttrIndex("UG_NodeAttrTensor", node, name, AttrKind::kTensor));
    return Wrap(const_cast<Tensor*>(&node->handle.op.attr_at(i).As<Tensor>()));
  });
}

UG_Buffer* UG_DescribeSubgraph(const UG_Node* node, const char* name, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(const int i,
                        AttrIndex("UG_DescribeSubgraph", node, name, AttrKind::kObject));
    if (const Graph* inner = SubgraphAt(node->handle.op, i)) return new UG_Buffer{ToString(*inner)};
    return InvalidArgument("UG_DescribeSubgraph: attribute '", name, "' of '", node->name,
                           "' holds no graph");
  });
}

}  // extern "C"
}  // namespace ug::c
