#include "backends/plugin/portable_graph.h"

#include <algorithm>

#include "core/context/expr.h"
#include "core/passes/list_stack.h"

namespace ug {
namespace {

// A literal in place of a stand-in whose elements are known.
TensorRef Folded(Tensor& tensor, const Tensor* known) {
  return known != nullptr && known->spec().is_static() ? Tensor::AsLiteral(*known)
                                                       : TensorRef(&tensor);
}

class Porter final : public Wrapper {
 public:
  Porter(GraphBuilder& builder, KeepsComposite keeps, ChangingShapes& changing)
      : Wrapper(builder), builder_(builder), keeps_(keeps), changing_(changing) {}

  static Status Fill(GraphBuilder& builder, const Graph& graph, KeepsComposite keeps,
                     ChangingShapes& changing, Inputs arguments, Outputs& results) {
    const auto porter = New<Porter>(builder, keeps, changing);
    const auto execute = [&](GraphBuilder&, const Node& node, Inputs inputs, Outputs& outputs) {
      return porter->Execute(Op(node.op.def()).CopyAttrs(node.op), inputs, outputs);
    };
    return RewriteInto(builder, graph, arguments, execute, results);
  }

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override {
    if (op.Is("Identity") || op.Is("StopGradient")) {
      outputs.emplace_back(inputs[0]);
      return OkStatus();
    }
    if (IsControlFlow(op)) {
      const auto fill = [&](GraphBuilder& inner, const Graph& body, Inputs in, Outputs& out) {
        return Fill(inner, body, keeps_, changing_, in, out);
      };
      return RebuildControlFlow(builder_, op, inputs, {}, fill, outputs, &changing_);
    }
    if (op.Is("TensorListStack")) return EmitListStack(builder_, op, inputs, outputs);
    UG_ASSIGN_OR_RETURN(const bool expands, Expands(op, inputs));
    if (expands) return Expand(*this, op, inputs, outputs);
    UG_RETURN_IF_ERROR(builder_.Execute(op, inputs, outputs));
    for (TensorRef& output : outputs) output = Folded(*output, output->value());
    return OkStatus();
  }

 private:
  StatusOr<bool> Expands(const Op& op, Inputs inputs) const {
    const OpDef& def = op.def();
    if (!def.expand) return false;
    if (!def.infer || def.name.starts_with('_')) return true;
    // An expansion may need ranks.
    if (std::ranges::any_of(inputs, [](const Tensor* t) { return !t->shape().ranked(); })) {
      return false;
    }
    UG_ASSIGN_OR_RETURN(const bool kept, keeps_(op, inputs));
    return !kept;
  }

  GraphBuilder& builder_;
  const KeepsComposite keeps_;
  ChangingShapes& changing_;
};

}  // namespace

StatusOr<GraphRef> PortableGraph(Context& host, const Graph& graph,
                                 absl::Span<const TensorSpec> signature, KeepsComposite keeps) {
  const auto body = [&](Context& builder, Inputs parameters, Outputs& results) {
    Outputs bound;
    for (int i = 0; i < parameters.size(); ++i) {
      bound.push_back(Folded(*parameters[i], graph.values[graph.parameters[i]]->value()));
    }
    ChangingShapes changing;
    return Porter::Fill(static_cast<GraphBuilder&>(builder), graph, keeps, changing, Borrow(bound),
                        results);
  };
  StatusOr<Closure> closure = TraceBody(host, graph.name, signature, body);
  // Exact shapes may show a fault in a branch that the run never takes.
  if (const std::vector<TensorSpec> traced = ParameterSpecs(graph);
      !closure.ok() && !std::ranges::equal(traced, signature)) {
    closure = TraceBody(host, graph.name, traced, body);
  }
  UG_RETURN_IF_ERROR(closure.status());
  return closure->graph;
}

}  // namespace ug
