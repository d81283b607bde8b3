#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/kernels/kernel.h"
#include "core/context/expr.h"
#include "core/passes/list_stack.h"

namespace ug {
namespace {

class Specializer final : public Wrapper {
 public:
  Specializer(GraphBuilder& builder, ChangingShapes& changing)
      : Wrapper(builder), builder_(builder), changing_(changing) {}

  static Status Fill(GraphBuilder& builder, const Graph& graph, ChangingShapes& changing,
                     Inputs arguments, Outputs& results) {
    const auto specializer = New<Specializer>(builder, changing);
    const auto execute = [&](GraphBuilder&, const Node& node, Inputs inputs, Outputs& outputs) {
      return specializer->Execute(node.op, inputs, outputs);
    };
    return RewriteInto(builder, graph, arguments, execute, results);
  }

  Status Execute(const Op& named, Inputs inputs, Outputs& outputs) override {
    // A plan runs on one device and has no use for names.
    const Op op = named.name().empty() && named.device() == kAnyDevice
                      ? named
                      : Op(named.def()).CopyAttrs(named);
    if (IsControlFlow(op)) {
      const auto fill = [&](GraphBuilder& inner, const Graph& body, Inputs in, Outputs& out) {
        return Fill(inner, body, changing_, in, out);
      };
      return RebuildControlFlow(builder_, op, inputs, {}, fill, outputs, &changing_);
    }
    if (op.def().expand) {
      const Kernel* kernel = KernelTable::Get().Find(op.def());
      // An expansion may need ranks, which the run will know.
      const bool ranked =
          std::ranges::all_of(inputs, [](const Tensor* t) { return t->shape().ranked(); });
      if ((kernel == nullptr || !kernel->Serves(inputs)) &&
          (ranked || op.CallsOut() || !op.def().infer)) {
        return Expand(*this, op, inputs, outputs);
      }
    }
    if (op.Is("TensorListStack")) return EmitListStack(builder_, op, inputs, outputs);
    return EmitSimplified(builder_, op, inputs, outputs);
  }

 private:
  GraphBuilder& builder_;
  ChangingShapes& changing_;
};

}  // namespace

StatusOr<GraphRef> Specialize(const Graph& graph, Inputs arguments, Context& host) {
  const auto body = [&](Context& builder, Inputs parameters, Outputs& results) {
    Outputs bound;
    for (int i = 0; i < arguments.size(); ++i) {
      const bool constant = arguments[i]->value() != nullptr && arguments[i]->spec().is_static();
      bound.push_back(constant ? Tensor::AsLiteral(*arguments[i]) : TensorRef(parameters[i]));
    }
    ChangingShapes changing;
    return Specializer::Fill(static_cast<GraphBuilder&>(builder), graph, changing, Borrow(bound),
                             results);
  };
  UG_ASSIGN_OR_RETURN(Closure closure, TraceBody(host, graph.name, SpecsOf(arguments), body));
  if (!closure.captures.empty()) return absl::InternalError("an expansion used an outer tensor");
  return std::move(closure.graph);
}

}  // namespace ug
