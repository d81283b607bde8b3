// Graphs with named nodes, and sessions that run parts of them.

#ifndef UNIGRAD_CPP_GRAPH_H_
#define UNIGRAD_CPP_GRAPH_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "unigrad/cpp/function.h"
#include "unigrad/cpp/op.h"

namespace unigrad {

// A node of a graph, as it was when it was asked for.
class Node {
 public:
  explicit Node(detail::Owned<UG_Node> handle) : handle_(detail::Share(std::move(handle))) {}

  std::string name() const { return UG_NodeName(get()); }
  std::string op_type() const { return UG_NodeOpType(get()); }
  // Empty if it has not been placed.
  std::string device() const { return UG_NodeDevice(get()); }
  Attrs attrs() const { return Attrs(UG_NodeOp(get()), handle_); }
  std::vector<Tensor> inputs() const { return Tensors(UG_NodeInput); }
  std::vector<Tensor> outputs() const { return Tensors(UG_NodeOutput); }

  const UG_Node* get() const noexcept { return handle_.get(); }

 private:
  std::vector<Tensor> Tensors(decltype(UG_NodeInput)* read) const {
    std::vector<Tensor> all;
    while (UG_Tensor* tensor = read(get(), detail::Count(all)))
      all.push_back(Tensor::Retain(tensor));
    return all;
  }

  std::shared_ptr<UG_Node> handle_;
};

using GraphFunction = Function<std::vector<Tensor>(std::vector<Tensor>)>;

// A graph that is built by hand, inside a GraphScope, or imported. Every node has a unique name; an
// output is named "node:1", and "node" is short for "node:0". For one thread at a time.
class Graph {
 public:
  explicit Graph(const std::string& name = "graph")
      : handle_(detail::Make(UG_NewTracingContext, name.c_str(), nullptr)) {}
  // Takes over a tracing context.
  explicit Graph(detail::Owned<UG_Context> handle) : handle_(std::move(handle)) {}

  // Each reads a frozen TensorFlow GraphDef, binary or text. Its placeholders are the parameters.
  static Graph Import(std::string_view bytes, Loading loading = Loading::kWidened) {
    return Graph(detail::Make(UG_ImportGraphWithFlags, bytes.data(), bytes.size(),
                              static_cast<uint32_t>(loading)));
  }
  static Graph ImportFile(const std::string& path, Loading loading = Loading::kWidened) {
    return Graph(
        detail::Make(UG_ImportGraphFileWithFlags, path.c_str(), static_cast<uint32_t>(loading)));
  }

  // Each adds the next input, a placeholder. A size of -1 is unknown; without a shape, so is the
  // rank.
  Tensor Parameter(const std::string& name, DType dtype, Ints shape) {
    return Run(UG_AddParameter, name.c_str(), static_cast<UG_DataType>(dtype), shape.data(),
               detail::Count(shape));
  }
  Tensor Parameter(const std::string& name, DType dtype) {
    return Run(UG_AddParameter, name.c_str(), static_cast<UG_DataType>(dtype), nullptr, -1);
  }

  // Adds an Identity of `tensor` that is called `name`.
  void NameTensor(const Tensor& tensor, const std::string& name) {
    static_cast<void>(Run(UG_NameTensor, tensor.get(), name.c_str()));
  }
  Tensor FindTensor(const std::string& name) const { return Run(UG_FindTensor, name.c_str()); }
  // Such as "layer/MatMul:0".
  std::string TensorName(const Tensor& tensor) const {
    return detail::Text(detail::Make(UG_TensorName, get(), tensor.get()));
  }

  // Adds nodes for the gradient of the sum of all elements of `ys` by any tensors of the graph. An
  // unconnected one gets Tensor().
  template <typename Ys = std::vector<Tensor>, typename Xs = std::vector<Tensor>>
  Xs AddGradients(const Ys& ys, const Xs& xs) {
    const std::vector<UG_Tensor*> targets = detail::Handles(Flatten(ys)),
                                  sources = detail::Handles(Flatten(xs));
    return Unflatten(xs, detail::Outputs(sources.size(), [&](UG_Tensor** gradients) {
                       detail::Call(UG_AddGradients, context(), targets.data(), nullptr,
                                    detail::Count(targets), sources.data(), detail::Count(sources),
                                    gradients);
                     }));
  }

  // A function that computes `fetches` from `feeds`, which may be any tensors of the graph.
  GraphFunction Extract(Span<Tensor> feeds, Span<Tensor> fetches) const {
    return GraphFunction(detail::Make(UG_ExtractFunction, get(), detail::Handles(feeds).data(),
                                      detail::Count(feeds), detail::Handles(fetches).data(),
                                      detail::Count(fetches)));
  }
  // Ends the trace, and returns a function from the parameters to `outputs`.
  GraphFunction Finalize(Span<Tensor> outputs) {
    return GraphFunction(detail::Make(UG_FinalizeFunction, get(), detail::Handles(outputs).data(),
                                      detail::Count(outputs)));
  }

  // Every node, under its name, as stock TensorFlow ops.
  GraphDef Export(Format format = Format::kBinary) const { return {format, UG_ExportGraph, get()}; }

  // A line for each node of an imported graph that cannot run: op, name and reason, between tabs.
  std::string Unsupported() const { return detail::Text(detail::Make(UG_ListUnsupported, get())); }
  // The name of each Const of a frozen graph that can be trained, one a line.
  std::string Weights() const { return detail::Text(detail::Make(UG_ListWeights, get())); }
  // One node a line. The text is for people and may change.
  std::string Describe() const { return detail::Text(detail::Make(UG_DescribeGraph, get())); }

  // In an order in which they can run.
  std::vector<Node> Nodes() const {
    std::vector<Node> nodes;
    const int32_t count = detail::Call(UG_NumNodes, get());
    while (detail::Count(nodes) < count)
      nodes.emplace_back(detail::Make(UG_GetNode, get(), detail::Count(nodes)));
    return nodes;
  }
  Node FindNode(const std::string& name) const {
    return Node(detail::Make(UG_FindNode, get(), name.c_str()));
  }

  UG_Context* get() const noexcept { return handle_.get(); }

 private:
  // The graph, with any device and name scope that have been entered on top of it.
  UG_Context* context() const {
    return get() != nullptr && detail::Frame::CurrentGraph() == get() ? CurrentContext() : get();
  }

  template <typename CFunction, typename... Arguments>
  Tensor Run(CFunction function, Arguments... arguments) const {
    return Tensor::Take(detail::Call(function, context(), arguments...));
  }

  detail::Owned<UG_Context> handle_;
};

// While it lives, the thread's ops become nodes of `graph`.
class GraphScope {
 public:
  explicit GraphScope(Graph& graph)
      : child_(detail::Make(UG_NewUnscoped, graph.get())), frame_(child_.get(), graph.get()) {}

 private:
  detail::Owned<UG_Context> child_;  // Should the graph be destroyed first, ops fail cleanly.
  detail::Frame frame_;
};

namespace detail {

// Calls a C function that runs by names: `arguments` are those between the context and the feeds.
template <typename CFunction, typename... Arguments>
std::vector<Tensor> RunByName(const std::map<std::string, Tensor>& feeds, Span<std::string> fetches,
                              CFunction function, Arguments... arguments) {
  std::vector<const char*> names;
  names.reserve(feeds.size());
  for (const auto& feed : feeds) names.push_back(feed.first.c_str());
  return Outputs(fetches.size(), [&](UG_Tensor** outputs) {
    Call(function, CurrentContext(), arguments..., names.data(), Handles(Flatten(feeds)).data(),
         Count(feeds), CStrings(fetches).data(), outputs, Count(fetches));
  });
}

}  // namespace detail

// Runs parts of a graph as it was when the session was made, and may outlive it. Copies are the
// same session, and threads may share it.
class Session {
 public:
  explicit Session(const Graph& graph)
      : handle_(detail::Share(detail::Make(UG_NewSession, graph.get()))) {}

  // Computes the tensors named in `fetches`, with `feeds` in place of those that they name. Only
  // the nodes that the fetches need run, as a call in the current context. A fetch of "^node" runs
  // the node for its effect, and gives Tensor().
  std::vector<Tensor> Run(const std::map<std::string, Tensor>& feeds,
                          Span<std::string> fetches) const {
    return detail::RunByName(feeds, fetches, UG_RunSession, handle_.get());
  }

 private:
  std::shared_ptr<UG_Session> handle_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_GRAPH_H_
