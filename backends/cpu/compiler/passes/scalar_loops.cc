// Replaces loops over scalars and small tensors with programs for the register machine.

#include <cstring>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/prepared_op.h"
#include "backends/cpu/compiler/scalar/runner.h"
#include "backends/cpu/compiler/trip_count.h"
#include "core/graph/control_flow.h"

namespace ug {
namespace {

// Takes the inputs of its loop and gives its outputs.
class ScalarLoop final : public Object {
 public:
  ScalarLoop(std::unique_ptr<const scalar::Runner> runner, const Op& loop,
             std::vector<TensorSpec> specs)
      : outputs(std::move(specs)), runner_(std::move(runner)), trips_(TripCount::Of(loop)) {}

  Status Run(Evaluator& evaluator, Inputs inputs, Outputs& results) const {
    const int64_t trips = trips_ ? trips_->At(inputs) : 0;
    return runner_->Run(evaluator, 1, [&](scalar::Machine& machine, int64_t /*time*/) {
      for (int i = 0; i < inputs.size(); ++i) {
        results.push_back(Connect(machine, i, *inputs[i], trips));
      }
    });
  }

  const std::vector<TensorSpec> outputs;

 private:
  // Points the machine at a variable, and returns the tensor that will hold its last value.
  TensorRef Connect(scalar::Machine& machine, int i, Tensor& input, int64_t trips) const {
    const scalar::Port& port = runner_->translation.inputs[i];
    if (port.kind == scalar::Port::Kind::kStack) {
      Ref<cpu::RowList> list = cpu::RowList::Edit(input, input.donated(), port.row, port.pushed);
      list->Expect(trips);
      machine.SetStack(port.pointer, *list);
      return ListStorage::ToTensor(std::move(list), outputs[i]);
    }
    void** const pointers = machine.pointers();
    pointers[port.pointer] = input.mutable_data();
    const int output = runner_->translation.outputs[i];
    const bool updated = port.kind == scalar::Port::Kind::kUpdated;
    if (output < 0 && !updated) return input.Alias();
    TensorRef result = updated ? input.Steal() : nullptr;
    if (result) return result;
    result = Tensor::New(input.dtype(), input.shape());
    if (updated) std::memcpy(result->mutable_data(), input.data(), input.bytes());
    pointers[updated ? port.pointer : output] = result->mutable_data();
    return result;
  }

  const std::unique_ptr<const scalar::Runner> runner_;
  const std::optional<TripCount> trips_;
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
  // A plan also spends this much on each trip.
  constexpr int64_t kWorthOfATrip = 200;
  const auto rewrite = [&](GraphBuilder& builder, const Node& node, Inputs inputs,
                           Outputs& outputs) -> Status {
    if (node.op.Is(OpKind::kLoop)) {
      if (auto runner = scalar::Runner::IfFaster(scalar::TranslateLoop(node.op, inputs, evaluator),
                                                 -kWorthOfATrip)) {
        const auto loop =
            New<ScalarLoop>(std::move(runner), node.op, SpecsOf(graph.Tensors(node.outputs)));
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
