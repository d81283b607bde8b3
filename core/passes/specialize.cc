#include "core/context/complex.h"
#include "core/context/expr.h"
#include "core/passes/passes.h"

namespace ug {
namespace {

// Emits a TensorListStack that states all that is now known of its elements' shape, which an empty
// list could not tell.
Status EmitListStack(Context& builder, const Op& op, Inputs inputs, Outputs& outputs) {
  InferredOutputs inferred;
  UG_RETURN_IF_ERROR(Infer(op, inputs, inferred));
  const Shape& stacked = inferred[0].spec.shape;
  if (!stacked.ranked() || inputs[1]->value() == nullptr) {
    return builder.Execute(op, inputs, outputs);
  }
  Emitter e(builder);
  const Expr element = e.Ints(DimSpan(stacked.dims()).subspan(1), DType::kInt32);
  return builder.Execute(op, {inputs[0], element.tensor()}, outputs);
}

class Specializer final : public Wrapper {
 public:
  Specializer(GraphBuilder& builder, KeepsComposite keeps, ChangingShapes& changing)
      : Wrapper(builder), builder_(builder), keeps_(keeps), changing_(changing) {}

  static Status Fill(GraphBuilder& builder, const Graph& graph, KeepsComposite keeps,
                     ChangingShapes& changing, Inputs arguments, Outputs& results) {
    const auto specializer = New<Specializer>(builder, keeps, changing);
    const auto execute = [&](GraphBuilder&, const Node& node, Inputs inputs, Outputs& outputs) {
      return specializer->Execute(node.op, inputs, outputs);
    };
    return RewriteInto(builder, graph, arguments, execute, results);
  }

  Status Execute(const Op& named, Inputs inputs, Outputs& outputs) override {
    const Op op = named.name().empty() && named.device() == kAnyDevice
                      ? named
                      : Op(named.def()).CopyAttrs(named);
    if (IsControlFlow(op)) {
      const auto fill = [&](GraphBuilder& inner, const Graph& body, Inputs in, Outputs& out) {
        return Fill(inner, body, keeps_, changing_, in, out);
      };
      return RebuildControlFlow(builder_, op, inputs, {}, fill, outputs, &changing_);
    }
    UG_ASSIGN_OR_RETURN(const bool expands, Expands(op, inputs));
    if (expands) {
      // A deferred composite may need what only the run can tell.
      Status status = Expand(*this, op, inputs, outputs);
      if (!absl::IsUnavailable(status) || !op.Is("_Deferred")) return status;
      outputs.clear();
    }
    if (op.Is("TensorListStack")) return EmitListStack(builder_, op, inputs, outputs);
    return EmitSimplified(builder_, op, inputs, outputs);
  }

 private:
  StatusOr<bool> Expands(const Op& op, Inputs inputs) const {
    const OpDef& def = op.def();
    if (RunsByParts(op, inputs)) return true;
    if (!def.expand) return false;
    if (!def.infer || (op.CallsOut() && !def.custom)) return true;
    // An expansion may need ranks, which the run will know.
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

StatusOr<GraphRef> Specialize(const Graph& graph, Inputs arguments, KeepsComposite keeps,
                              Evaluator& evaluator) {
  const auto fill = [&](GraphBuilder& builder, const Graph&, Inputs parameters, Outputs& results) {
    Outputs bound;
    for (int i = 0; i < arguments.size(); ++i) {
      const bool constant = arguments[i]->value() != nullptr && arguments[i]->spec().is_static();
      bound.push_back(constant ? Tensor::AsLiteral(*arguments[i]) : TensorRef(parameters[i]));
    }
    ChangingShapes changing;
    return Specializer::Fill(builder, graph, keeps, changing, Borrow(bound), results);
  };
  return Refill(graph, evaluator, fill, SpecsOf(arguments));
}

}  // namespace ug
