// A graph that has been imported from a file, with its nodes at hand.

#ifndef UNIGRAD_TOOLS_COMMAND_GRAPH_FILE_H_
#define UNIGRAD_TOOLS_COMMAND_GRAPH_FILE_H_

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/command/handles.h"
#include "unigrad/graph.h"

namespace ug::command {

class GraphFile {
 public:
  GraphFile(const std::string& path, UG_Status* status);

  // In an order in which they can run.
  const std::vector<Owned<UG_Node>>& nodes() const { return nodes_; }
  // Those of loops and branches, at any depth, without the placeholders for their inputs.
  const std::vector<Owned<UG_Node>>& inner_nodes() const { return inner_nodes_; }
  // The position in nodes() of the node that computes a tensor of the graph.
  int ProducerOf(const UG_Tensor* tensor) const { return producers_.at(tensor); }

  // Those that cannot run, also inside loops and branches.
  struct Unsupported {
    std::string op;
    std::string name;
    std::string reason;
  };
  const std::vector<Unsupported>& unsupported() const { return unsupported_; }

  // The names of the constants that can be trained.
  const std::unordered_set<std::string>& weights() const { return weights_; }

  // The graph owns the tensor, and a tensor has one address.
  UG_Tensor* Find(const std::string& name, UG_Status* status) const;
  Owned<UG_Function> Extract(const Tensors& feeds, const Tensors& fetches, UG_Status* status) const;

 private:
  void AddInnerNodes(const UG_Node* node, UG_Status* status);

  Owned<UG_Context> graph_;
  Owned<UG_Context> scope_;
  std::vector<Owned<UG_Node>> nodes_;
  std::vector<Owned<UG_Node>> inner_nodes_;
  std::unordered_map<const UG_Tensor*, int> producers_;
  std::vector<Unsupported> unsupported_;
  std::unordered_set<std::string> weights_;
};

// "float32[?,3]".
std::string SpecOf(const UG_Tensor* tensor);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_GRAPH_FILE_H_
