// Makes one step of each run of ops on scalars and small tensors, for the register machine.

#include <algorithm>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/scalar/runner.h"
#include "backends/cpu/compiler/scalar/writer.h"
#include "backends/cpu/compiler/step.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

class ScalarRun final : public Step {
 public:
  explicit ScalarRun(std::unique_ptr<const scalar::Runner> runner) : runner_(std::move(runner)) {}

  Status Run(Evaluator& evaluator, Sources in, Targets out) const override {
    const scalar::Translation& ports = runner_->translation;
    return runner_->Run(evaluator, [&](scalar::Machine& machine) {
      for (const scalar::Port& port : ports.inputs) {
        machine.pointers()[port.pointer] = const_cast<void*>(*in++);
      }
      for (const int pointer : ports.outputs) machine.pointers()[pointer] = *out++;
    });
  }

 private:
  const std::unique_ptr<const scalar::Runner> runner_;
};

// Holds small ops back until another op needs one of them. The others keep their order.
class RunCollector {
 public:
  RunCollector(GraphBuilder& builder, const Graph& graph)
      : builder_(builder),
        graph_(graph),
        values_(graph.values.size()),
        held_(graph.values.size()),
        uses_(graph.values.size()) {}

  Status Fill(Inputs arguments, Outputs& results) {
    for (int i = 0; i < arguments.size(); ++i)
      values_[graph_.parameters[i]] = TensorRef(arguments[i]);
    const std::vector<bool> needed = NeededNodes(graph_, {}, graph_.results, true);
    for (int n = 0; n < graph_.nodes.size(); ++n) {
      for (const int id : graph_.nodes[n].inputs) uses_[id] += needed[n];
    }
    for (const int id : graph_.results) {
      if (id != kNoValue) ++uses_[id];
    }
    for (int n = 0; n < graph_.nodes.size(); ++n) {
      const Node& node = graph_.nodes[n];
      if (!needed[n] || node.op.def().source()) continue;
      UG_RETURN_IF_ERROR(Visit(node));
    }
    UG_RETURN_IF_ERROR(Flush());
    for (Tensor* result : Find(graph_.results)) results.emplace_back(result);
    return OkStatus();
  }

 private:
  static constexpr size_t kMostNodes = 2000;
  // What a step and its machine cost to start: see Translation::worth.
  static constexpr int64_t kWorthOfAStep = 100;

  Status Visit(const Node& node) {
    const bool reads_held = std::ranges::any_of(node.inputs, [&](int id) { return held_[id]; });
    // Shape rules further on may rely on what is known of an output's elements.
    const auto is_partly_known = [&](int id) {
      return graph_.values[id]->partial_value() != nullptr;
    };
    if (!scalar::IsSmallWork(graph_, node) || std::ranges::any_of(node.outputs, is_partly_known)) {
      if (reads_held || IsStateful(node.op)) UG_RETURN_IF_ERROR(Flush());
      return Emit(node);
    }
    run_.push_back(&node);
    for (const int id : node.outputs) held_[id] = true;
    return run_.size() < kMostNodes ? OkStatus() : Flush();
  }

  Status Flush() {
    const std::vector<const Node*> run = std::exchange(run_, {});
    ValueIds inputs, outputs;
    for (const Node* node : run) {
      for (const int id : node->inputs) {
        --uses_[id];
        if (!held_[id] && graph_.constant(id) == nullptr) inputs.push_back(id);
      }
    }
    std::ranges::sort(inputs);
    inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
    for (const Node* node : run) {
      for (const int id : node->outputs) {
        held_[id] = false;
        if (uses_[id] > 0) outputs.push_back(id);
      }
    }
    UG_RETURN_IF_ERROR(builder_.evaluator().Poll());
    auto runner =
        run.size() < 2
            ? nullptr
            : scalar::Runner::IfFaster(
                  scalar::TranslateNodes(graph_, run, inputs, outputs, builder_.evaluator()),
                  kWorthOfAStep);
    if (!runner) {
      for (const Node* node : run) UG_RETURN_IF_ERROR(Emit(*node));
      return OkStatus();
    }
    const Ref<Step> step = New<ScalarRun>(std::move(runner));
    step->description = Message("Scalar(", run.size(), " ops)");
    step->outputs = SpecsOf(graph_.Tensors(outputs));
    Outputs made;
    UG_RETURN_IF_ERROR(EmitStep(builder_, step, Find(inputs), made));
    for (int i = 0; i < outputs.size(); ++i) values_[outputs[i]] = std::move(made[i]);
    return OkStatus();
  }

  Status Emit(const Node& node) {
    Outputs made;
    UG_RETURN_IF_ERROR(builder_.Execute(node.op, Find(node.inputs), made));
    for (int i = 0; i < node.outputs.size(); ++i) values_[node.outputs[i]] = std::move(made[i]);
    return OkStatus();
  }

  TensorPointers Find(absl::Span<const int> ids) {
    TensorPointers tensors;
    for (const int id : ids) {
      if (id != kNoValue && !values_[id]) values_[id] = Tensor::AsLiteral(*graph_.constant(id));
      tensors.push_back(id != kNoValue ? values_[id].get() : nullptr);
    }
    return tensors;
  }

  GraphBuilder& builder_;
  const Graph& graph_;
  std::vector<TensorRef> values_;
  std::vector<bool> held_;
  std::vector<int> uses_;  // By results, and by nodes that are in no run so far.
  std::vector<const Node*> run_;
};

}  // namespace

StatusOr<GraphRef> CompileScalarRuns(const Graph& graph, Evaluator& evaluator) {
  const auto is_small = [&](const Node& node) { return scalar::IsSmallWork(graph, node); };
  if (std::ranges::count_if(graph.nodes, is_small) < 2) return GraphRef(&graph);
  return Refill(graph, evaluator,
                [](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  return RunCollector(builder, whole).Fill(arguments, results);
                });
}

}  // namespace ug
