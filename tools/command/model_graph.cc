#include "tools/command/model_graph.h"

#include <set>
#include <sstream>
#include <string_view>
#include <utility>

#include "tools/command/printable.h"

namespace ug::command {

ModelGraph::ModelGraph(const UG_LoadedModel* model, Signature signature,
                       const std::vector<std::string>& names, UG_Status* status)
    : signature_(std::move(signature)),
      has_keys_(Ok(status) && HasFormat(model, "SavedModel")),
      graph_(UG_ModelGraph(model, signature_.index, CStrings(names).data(), Count(names), status)),
      scope_(UG_NewScope(graph_.get(), status)) {
  const int count = UG_NumNodes(graph_.get(), status);
  for (int n = 0; n < count; ++n) {
    const UG_Node* node = nodes_.emplace_back(UG_GetNode(graph_.get(), n, status)).get();
    for (int i = 0; i < UG_NodeNumOutputs(node); ++i) producers_[UG_NodeOutput(node, i)] = n;
    AddInnerNodes(node, status);
  }
  std::istringstream lines(Contents(UG_ListUnsupported(graph_.get(), status)));
  std::set<std::string> seen;  // A write is listed again for each variable that it would change.
  for (Unsupported node; std::getline(lines, node.op, '\t');) {
    std::getline(std::getline(lines, node.name, '\t'), node.reason);
    if (seen.insert(node.op + '\t' + node.name + '\t' + node.reason).second)
      unsupported_.push_back(node);
  }
}

void ModelGraph::AddInnerNodes(const UG_Node* node, UG_Status* status) {
  for (int g = 0; g < UG_NodeNumSubgraphs(node); ++g) {
    const char* name = UG_NodeSubgraphName(node, g);
    for (int n = 0; n < UG_NumSubgraphNodes(node, name, status); ++n) {
      Owned<UG_Node> inner(UG_GetSubgraphNode(node, name, n, status));
      if (!inner || UG_NodeOpType(inner.get()) == std::string_view("Placeholder")) continue;
      AddInnerNodes(inner_nodes_.emplace_back(std::move(inner)).get(), status);
    }
  }
}

UG_Tensor* ModelGraph::Find(const std::string& name, Side side, UG_Status* status) const {
  if (!Ok(status)) return nullptr;
  const Endpoint* const input = FindEndpoint(signature_.inputs, name);
  const Endpoint* const output = FindEndpoint(signature_.outputs, name);
  // What goes in is an input, or else a variable or node, before it is an output.
  const bool own_name = side == kInput && FindIfAny(name) != nullptr;
  const Endpoint* const keyed = input != nullptr && (side == kInput || output == nullptr) ? input
                                : own_name                                                ? nullptr
                                                                                          : output;
  UG_Tensor* const tensor =
      UG_FindTensor(scope_.get(), (keyed != nullptr ? keyed->tensor : name).c_str(), status);
  if (tensor == nullptr && has_keys_) {
    Explain(status, ". The signature has the inputs " + Listed(NamesOf(signature_.inputs)) +
                        " and the outputs " + Listed(NamesOf(signature_.outputs)));
  }
  return tensor;
}

UG_Tensor* ModelGraph::FindIfAny(const std::string& name) const {
  return UG_FindTensor(scope_.get(), name.c_str(), nullptr);
}

bool ModelGraph::IsInput(const std::string& name) const {
  return FindEndpoint(signature_.inputs, name) != nullptr;
}

Owned<UG_Function> ModelGraph::Extract(const Tensors& feeds, const Tensors& fetches,
                                       UG_Status* status) const {
  return Owned<UG_Function>(UG_ExtractFunction(graph_.get(), feeds.data(),
                                               static_cast<int32_t>(feeds.size()), fetches.data(),
                                               static_cast<int32_t>(fetches.size()), status));
}

std::string SpecOf(const UG_Tensor* tensor) {
  std::string text = UG_DataTypeName(UG_TensorType(tensor));
  text += UG_TensorRank(tensor) < 0 ? "[*" : "[";
  for (int axis = 0; axis < UG_TensorRank(tensor); ++axis) {
    const int64_t size = UG_TensorDim(tensor, axis);
    text += (axis > 0 ? "," : "") + (size < 0 ? "?" : std::to_string(size));
  }
  return text + "]";
}

}  // namespace ug::command
