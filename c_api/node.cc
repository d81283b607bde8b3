#include <algorithm>

#include "c_api/handles.h"
#include "c_api/lists.h"
#include "core/context/device.h"
#include "core/graph/builder.h"
#include "unigrad/graph.h"

struct UG_Node {
  UG_Node(const ug::Graph& graph, int n);

  // The handle stays valid as long as the node.
  UG_Tensor* Keep(ug::TensorRef tensor) {
    return lease.Lend(kept.emplace_back(std::move(tensor)).get());
  }

  const UG_Op handle;
  const std::string name;
  const std::string device;
  std::vector<UG_Tensor*> inputs;
  std::vector<UG_Tensor*> outputs;
  std::vector<UG_Tensor*> attr_tensors;  // For each attribute; null if it is of another kind.
  std::vector<const char*> subgraph_names;
  ug::Outputs kept;
  ug::c::Lease lease{ug::c::Holder::kNode};
};
UG_TRACK_HANDLES(UG_Node);

UG_Node::UG_Node(const ug::Graph& graph, int n)
    : handle{graph.nodes[n].op},
      name(handle.op.name()),
      device(handle.op.device() == ug::kAnyDevice ? "" : ug::DeviceName(handle.op.device())) {
  for (const int id : graph.nodes[n].inputs) inputs.push_back(Keep(graph.values[id]));
  for (const int id : graph.nodes[n].outputs) outputs.push_back(Keep(graph.values[id]));
  const std::vector<ug::AttrDef>& attrs = handle.op.def().attrs;
  for (int i = 0; i < attrs.size(); ++i) {
    const ug::Attr& value = handle.op.attr_at(i);
    // An alias, since the attribute itself is a literal, which no tape may watch.
    const bool is_tensor = value.kind() == ug::AttrKind::kTensor;
    attr_tensors.push_back(is_tensor ? Keep(value.As<ug::Tensor>().Alias()) : nullptr);
    if (ug::SubgraphAt(handle.op, i) != nullptr) subgraph_names.push_back(attrs[i].name.c_str());
  }
}

namespace ug::c {
namespace {

StatusOr<UG_Node*> NodeAt(const char* function, const Graph& graph, int32_t index) {
  if (index >= 0 && index < graph.nodes.size()) return new UG_Node(graph, index);
  return InvalidArgument(function, ": index ", index, " is outside [0, ", graph.nodes.size(), ")");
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

StatusOr<const Graph*> SubgraphOf(const char* function, const UG_Node* node, const char* name) {
  UG_ASSIGN_OR_RETURN(const int i, AttrIndex(function, node, name, AttrKind::kObject));
  if (const Graph* inner = SubgraphAt(node->handle.op, i)) return inner;
  return InvalidArgument(function, ": attribute '", name, "' of '", node->name, "' holds no graph");
}

}  // namespace

extern "C" {

int32_t UG_NumNodes(const UG_Context* graph, UG_Status* status) {
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_NumNodes", graph));
    return static_cast<int32_t>(builder->graph().nodes.size());
  });
}

UG_Node* UG_GetNode(const UG_Context* graph, int32_t index, UG_Status* status) {
  return GuardNew<UG_Node>(status, [&]() -> StatusOr<UG_Node*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_GetNode", graph));
    return NodeAt("UG_GetNode", builder->graph(), index);
  });
}

UG_Node* UG_FindNode(const UG_Context* graph, const char* name, UG_Status* status) {
  return GuardNew<UG_Node>(status, [&]() -> StatusOr<UG_Node*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_FindNode", graph));
    UG_RETURN_IF_ERROR(NotNull("UG_FindNode", {{"name", name}}));
    UG_ASSIGN_OR_RETURN(const int n, builder->names().FindNode("UG_FindNode", name));
    return new UG_Node(builder->graph(), n);
  });
}

void UG_DeleteNode(UG_Node* node) { Delete(__func__, node); }

const char* UG_NodeName(const UG_Node* node) {
  return Live(__func__, node) != nullptr ? node->name.c_str() : nullptr;
}

const char* UG_NodeOpType(const UG_Node* node) {
  return Live(__func__, node) != nullptr ? node->handle.op.type().c_str() : nullptr;
}

const UG_Op* UG_NodeOp(const UG_Node* node) {
  return Live(__func__, node) != nullptr ? &node->handle : nullptr;
}

const char* UG_NodeDevice(const UG_Node* node) {
  return Live(__func__, node) != nullptr ? node->device.c_str() : nullptr;
}

int32_t UG_NodeNumInputs(const UG_Node* node) {
  return Count(Live(__func__, node), &UG_Node::inputs);
}

UG_Tensor* UG_NodeInput(const UG_Node* node, int32_t index) {
  return PointerAt(Live(__func__, node), &UG_Node::inputs, index);
}

int32_t UG_NodeNumOutputs(const UG_Node* node) {
  return Count(Live(__func__, node), &UG_Node::outputs);
}

UG_Tensor* UG_NodeOutput(const UG_Node* node, int32_t index) {
  return PointerAt(Live(__func__, node), &UG_Node::outputs, index);
}

UG_Tensor* UG_NodeAttrTensor(const UG_Node* node, const char* name, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(const int i, AttrIndex("UG_NodeAttrTensor", node, name, AttrKind::kTensor));
    return node->attr_tensors[i];
  });
}

int32_t UG_NodeNumSubgraphs(const UG_Node* node) {
  return Count(Live(__func__, node), &UG_Node::subgraph_names);
}

const char* UG_NodeSubgraphName(const UG_Node* node, int32_t index) {
  return PointerAt(Live(__func__, node), &UG_Node::subgraph_names, index);
}

int32_t UG_NumSubgraphNodes(const UG_Node* node, const char* name, UG_Status* status) {
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_ASSIGN_OR_RETURN(const Graph* inner, SubgraphOf("UG_NumSubgraphNodes", node, name));
    return static_cast<int32_t>(inner->nodes.size());
  });
}

UG_Node* UG_GetSubgraphNode(const UG_Node* node, const char* name, int32_t index,
                            UG_Status* status) {
  return GuardNew<UG_Node>(status, [&]() -> StatusOr<UG_Node*> {
    UG_ASSIGN_OR_RETURN(const Graph* inner, SubgraphOf("UG_GetSubgraphNode", node, name));
    return NodeAt("UG_GetSubgraphNode", *inner, index);
  });
}

UG_Buffer* UG_DescribeSubgraph(const UG_Node* node, const char* name, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(const Graph* inner, SubgraphOf("UG_DescribeSubgraph", node, name));
    return new UG_Buffer{ToString(*inner)};
  });
}

}  // extern "C"
}  // namespace ug::c
