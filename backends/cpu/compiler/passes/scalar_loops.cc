// Replaces loops over scalars and tiny tensors with programs for the register machine.

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/prepared_op.h"
#include "backends/cpu/compiler/scalar/translate.h"
#include "backends/cpu/jit/jit.h"
#include "backends/cpu/scalar/machine.h"
#include "core/graph/control_flow.h"

namespace ug {
namespace {

class ScalarLoop final : public Object {
 public:
  ScalarLoop(scalar::CellProgram program, std::vector<TensorSpec> specs)
      : outputs(std::move(specs)),
        program_(std::move(program)),
        native_(cpu::jit::CompileScalarLoop(program_)) {}

  // Interpreting this many of the machine's ops takes as long as one instruction of a plan.
  bool BeatsAPlan() const { return native_ || program_.ops.size() <= 5 * program_.num_nodes; }

  Status Run(Evaluator& evaluator, Inputs inputs, Outputs& results) const {
    scalar::CellMachine machine(program_, evaluator);
    for (int i = 0; i < inputs.size(); ++i) machine.Load(program_.variables[i], *inputs[i]);
    if (native_) {
      native_->Function<cpu::jit::CellLoop>(0)(&machine, machine.cells.data(),
                                               machine.stacks.data());
    } else {
      machine.Run();
    }
    if (absl::IsResourceExhausted(machine.status)) throw std::bad_alloc();
    UG_RETURN_IF_ERROR(machine.status);
    for (int i = 0; i < inputs.size(); ++i) {
      results.push_back(machine.Unload(program_.variables[i], outputs[i]));
    }
    return OkStatus();
  }

  const std::vector<TensorSpec> outputs;

 private:
  const scalar::CellProgram program_;
  const std::unique_ptr<const cpu::jit::MachineCode> native_;
};

const OpDef& ScalarLoopDef() {
  static const OpDef& def = []() -> const OpDef& {
    OpDef record =
        PreparedOp<ScalarLoop>("_ScalarLoop", "A loop on the register machine.", kAnyDType);
    record.evaluate = [](Evaluator& evaluator, const Op& op, Inputs inputs, Outputs& outputs) {
      return op.attr("work").As<ScalarLoop>().Run(evaluator, inputs, outputs);
    };
    return **RegisterOp(std::move(record));
  }();
  return def;
}

}  // namespace

StatusOr<GraphRef> CompileScalarLoops(const Graph& graph, Evaluator& evaluator) {
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    std::optional<scalar::CellProgram> program;
    if (node.op.Is(OpKind::kLoop)) program = scalar::Translate(node.op, evaluator);
    if (program) {
      std::vector<TensorSpec> specs;
      for (const int id : node.outputs) specs.push_back(graph.spec(id));
      const auto loop = New<ScalarLoop>(*std::move(program), std::move(specs));
      if (loop->BeatsAPlan()) {
        return builder.Execute(Op(ScalarLoopDef(), {{"work", loop}}), inputs, outputs);
      }
    }
    // An outer loop that stays may hold inner ones that need not.
    UG_ASSIGN_OR_RETURN(const Op op, MapSubgraphs(node.op, [&](const Graph& inner) {
                          return CompileScalarLoops(inner, evaluator);
                        }));
    return builder.Execute(op, inputs, outputs);
  };
  return Rewrite(graph, evaluator, rewrite);
}

}  // namespace ug
