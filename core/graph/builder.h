// The tracing context: executing an op in it appends a node to a graph.

#ifndef UNIGRAD_CORE_GRAPH_BUILDER_H_
#define UNIGRAD_CORE_GRAPH_BUILDER_H_

#include <string>
#include <vector>

#include "core/context/assumptions.h"
#include "core/context/evaluator.h"
#include "core/context/inference.h"
#include "core/graph/graph.h"
#include "core/graph/lookup.h"
#include "core/tensor/hash_map.h"

namespace ug {

class GraphBuilder final : public Context, public AssumptionKeeper {
 public:
  // The trace is nested in that of `outer`, if it has one, and may use its tensors.
  GraphBuilder(std::string name, Context& outer);
  ~GraphBuilder() override { Abandon(); }

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;
  const Trace* trace() const override { return trace_.get(); }
  Evaluator& evaluator() override { return *evaluator_; }
  Assumptions* assumptions() override { return names_nodes_ ? &assumptions_ : nullptr; }

  // Gives each node, those to come too, a name that is unique in the graph. Call it once. Of the
  // nodes so far, those with a full name choose first.
  void NameNodes();
  bool HasNode(const std::string& name) const { return name_counts_.contains(name); }
  NameIndex& names() { return names_; }
  // Whether AddGradients gives the conjugates of complex gradients, as TensorFlow does.
  bool conjugates_gradients() const { return conjugates_gradients_; }
  void ConjugateGradients() { conjugates_gradients_ = true; }
  // Fails once the trace has ended.
  Status RequireOpen(const std::string& user) const;

  // `known` is the value that the parameter will have, where the caller knows it.
  TensorRef AddParameter(const TensorSpec& spec, std::string name = "",
                         const Tensor* known = nullptr);
  // The value that stands for `tensor`. A literal becomes a Const; any other tensor from outside is
  // captured, as a parameter after the explicit ones.
  StatusOr<int> Resolve(Tensor& tensor, const std::string& user);
  // Makes both builders capture the same tensors, in the same order.
  Status ShareCaptures(GraphBuilder& other);

  // The graph so far. It has neither results nor captured parameters yet.
  Graph& graph() const { return *graph_; }
  const std::vector<TensorRef>& captures() const { return captures_; }

  // Ends the trace. A result may be null.
  StatusOr<Closure> Finish(Inputs results);
  // Ends the trace with no graph.
  void Abandon();

 private:
  // Fails if a node for `op` would take the graph past a limit.
  Status RequireRoom(const Op& op, size_t num_outputs) const;
  // These two change nothing if they throw.
  void AddNode(Op op, ValueIds inputs, InferredOutputs& inferred);
  int AddPlaceholder(const TensorSpec& spec, std::string name, const Tensor* known);
  void NameUniquely(Op& op);

  const Ref<Trace> trace_;
  const Ref<Evaluator> evaluator_;
  Ref<Graph> graph_;

  // The graph or `captures_` holds each key, so no address is reused.
  HashMap<const Tensor*, int> outer_values_;
  std::vector<TensorRef> captures_;

  bool names_nodes_ = false;
  bool conjugates_gradients_ = false;
  HashMap<std::string, int> name_counts_;
  NameIndex names_{*graph_};
  Assumptions assumptions_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_GRAPH_BUILDER_H_
