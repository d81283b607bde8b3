#include "tools/command/graph_file.h"

#include <sstream>
#include <string_view>
#include <utility>

#include "unigrad/context.h"
#include "unigrad/graphdef.h"
#include "unigrad/tensor.h"

namespace ug::command {

GraphFile::GraphFile(const std::string& path, UG_Status* status)
    : graph_(UG_ImportGraphFile(path.c_str(), status)), scope_(UG_NewScope(graph_.get(), status)) {
  const int count = UG_NumNodes(graph_.get(), status);
  for (int n = 0; n < count; ++n) {
    const UG_Node* node = nodes_.emplace_back(UG_GetNode(graph_.get(), n, status)).get();
    for (int i = 0; i < UG_NodeNumOutputs(node); ++i) producers_[UG_NodeOutput(node, i)] = n;
    AddInnerNodes(node, status);
  }
  std::istringstream lines(Contents(UG_ListUnsupported(graph_.get(), status)));
  for (Unsupported node; std::getline(lines, node.op, '\t');) {
    std::getline(std::getline(lines, node.name, '\t'), node.reason);
    unsupported_.push_back(node);
  }
  std::istringstream names(Contents(UG_ListWeights(graph_.get(), status)));
  for (std::string name; std::getline(names, name);) weights_.insert(name);
}

void GraphFile::AddInnerNodes(const UG_Node* node, UG_Status* status) {
  for (int g = 0; g < UG_NodeNumSubgraphs(node); ++g) {
    const char* name = UG_NodeSubgraphName(node, g);
    for (int n = 0; n < UG_NumSubgraphNodes(node, name, status); ++n) {
      Owned<UG_Node> inner(UG_GetSubgraphNode(node, name, n, status));
      if (!inner || UG_NodeOpType(inner.get()) == std::string_view("Placeholder")) continue;
      AddInnerNodes(inner_nodes_.emplace_back(std::move(inner)).get(), status);
    }
  }
}

UG_Tensor* GraphFile::Find(const std::string& name, UG_Status* status) const {
  return UG_FindTensor(scope_.get(), name.c_str(), status);
}

Owned<UG_Function> GraphFile::Extract(const Tensors& feeds, const Tensors& fetches,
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
