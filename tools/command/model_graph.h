// A signature of a model as a graph, with its nodes at hand.

#ifndef UNIGRAD_TOOLS_COMMAND_MODEL_GRAPH_H_
#define UNIGRAD_TOOLS_COMMAND_MODEL_GRAPH_H_

#include <string>
#include <unordered_map>
#include <vector>

#include "tools/command/handles.h"
#include "tools/command/model.h"

namespace ug::command {

class ModelGraph {
 public:
  // It also has the tensors in `names`, and must not outlive the model.
  ModelGraph(const UG_LoadedModel* model, Signature signature,
             const std::vector<std::string>& names, UG_Status* status);

  const Signature& signature() const { return signature_; }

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

  // The graph owns the tensor, and a tensor has one address. An input and an output may have one
  // name, and `side` says which is meant then.
  enum Side { kInput, kOutput };
  UG_Tensor* Find(const std::string& name, Side side, UG_Status* status) const;
  // By its name in the graph. NULL if there is none.
  UG_Tensor* FindIfAny(const std::string& name) const;
  bool IsInput(const std::string& name) const;

  Owned<UG_Function> Extract(const Tensors& feeds, const Tensors& fetches, UG_Status* status) const;

 private:
  void AddInnerNodes(const UG_Node* node, UG_Status* status);

  Signature signature_;
  bool has_keys_;  // The signature's names are not the graph's.
  Owned<UG_Context> graph_;
  Owned<UG_Context> scope_;
  std::vector<Owned<UG_Node>> nodes_;
  std::vector<Owned<UG_Node>> inner_nodes_;
  std::unordered_map<const UG_Tensor*, int> producers_;
  std::vector<Unsupported> unsupported_;
};

// "float32[?,3]".
std::string SpecOf(const UG_Tensor* tensor);

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_MODEL_GRAPH_H_
