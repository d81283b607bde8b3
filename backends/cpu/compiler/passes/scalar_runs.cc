// Makes one step of each run of ops on scalars and small tensors, or on batches of such, for the
// register machine.

#include <algorithm>
#include <mutex>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/scalar/forms.h"
#include "backends/cpu/compiler/scalar/runner.h"
#include "backends/cpu/compiler/step.h"
#include "core/graph/replay.h"
#include "core/platform/fork.h"
#include "core/platform/interruption.h"

namespace ug {
namespace {

class ScalarRun final : public Step {
 public:
  explicit ScalarRun(std::unique_ptr<const scalar::Runner> runner) : runner_(std::move(runner)) {}

  Status Run(Evaluator& evaluator, Sources in, Targets out) const override {
    const scalar::Translation& ports = runner_->translation;
    return runner_->Run(evaluator, 1, [&](scalar::Machine& machine, int64_t /*time*/) {
      for (const scalar::Port& port : ports.inputs) {
        machine.pointers()[port.pointer] = const_cast<void*>(*in++);
      }
      for (const int pointer : ports.outputs) machine.pointers()[pointer] = *out++;
    });
  }

 private:
  const std::unique_ptr<const scalar::Runner> runner_;
};

// Runs the program on a few examples at a time. The last few overlap those before them.
class BatchRun final : public Step {
 public:
  // `operands` are the inputs and then the outputs.
  BatchRun(std::unique_ptr<const scalar::Runner> runner, int64_t batch, Inputs operands)
      : runner_(std::move(runner)), batch_(batch) {
    for (const Tensor* x : operands) {
      strides_.push_back(
          scalar::IsBatched(x->shape(), batch) ? static_cast<int64_t>(x->bytes()) / batch : 0);
    }
  }

  Status Run(Evaluator& evaluator, Sources in, Targets out) const override {
    constexpr int64_t kCyclesPerTask = 1 << 15;
    const scalar::Translation& ports = runner_->translation;
    const int64_t cycles = std::ssize(ports.program.ops), lanes = ports.lanes;
    const int64_t blocks = batch_ / lanes, each = std::max<int64_t>(kCyclesPerTask / cycles, 1);
    Mutex mutex;
    Status failure;
    const auto run = [&](int64_t task) {
      const int64_t first = task * each;
      const int64_t count = first + each < blocks ? each : blocks - first + (batch_ % lanes != 0);
      return runner_->Run(evaluator, count, [&](scalar::Machine& machine, int64_t i) {
        const int64_t example = std::min((first + i) * lanes, batch_ - lanes);
        const int64_t* stride = strides_.data();
        const auto point = [&](int pointer, const void* array) {
          machine.pointers()[pointer] =
              static_cast<std::byte*>(const_cast<void*>(array)) + example * *stride++;
        };
        for (size_t j = 0; j < ports.inputs.size(); ++j) point(ports.inputs[j].pointer, in[j]);
        for (size_t j = 0; j < ports.outputs.size(); ++j) point(ports.outputs[j], out[j]);
      });
    };
    evaluator.pool().For(
        (blocks + each - 1) / each, each * cycles, [&](int64_t begin, int64_t end) {
          for (int64_t task = begin; task < end && !ShouldStop(each * cycles); ++task) {
            const Status status = run(task);
            if (status.ok()) continue;
            const std::lock_guard lock(mutex);
            failure.Update(status);
          }
        });
    return failure;
  }

 private:
  const std::unique_ptr<const scalar::Runner> runner_;
  const int64_t batch_;
  std::vector<int64_t> strides_;  // The bytes of an example of each operand.
};

// Holds small ops back until another op needs one of them. The others keep their order.
class RunCollector {
 public:
  // With `batches` it collects the ops on batches of small examples instead.
  RunCollector(GraphBuilder& builder, const Graph& graph, bool batches)
      : builder_(builder),
        graph_(graph),
        batches_(batches),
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
  // What a step and its machine cost to start, and a call on a few examples: see WorthOf.
  static constexpr int64_t kWorthOfAStep = 100, kWorthOfACall = 20;

  Status Visit(const Node& node) {
    const bool reads_held = std::ranges::any_of(node.inputs, [&](int id) { return held_[id]; });
    // Shape rules further on may rely on what is known of an output's elements.
    const auto is_partly_known = [&](int id) {
      return graph_.values[id]->partial_value() != nullptr;
    };
    const int64_t batch = batches_ ? scalar::BatchOf(graph_, node) : 0;
    const bool taken = batches_ ? batch > 0 : scalar::IsSmallWork(graph_, node);
    if (!taken || std::ranges::any_of(node.outputs, is_partly_known)) {
      if (reads_held || IsStateful(node.op)) UG_RETURN_IF_ERROR(Flush());
      return Emit(node);
    }
    if (batch != batch_) UG_RETURN_IF_ERROR(Flush());
    batch_ = batch;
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
        const bool embedded =
            graph_.constant(id) != nullptr && !scalar::IsBatched(graph_.spec(id).shape, batch_);
        if (!held_[id] && !embedded) inputs.push_back(id);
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
    std::optional<scalar::Translation> translation;
    if (run.size() > 1) {
      translation =
          scalar::TranslateNodes(graph_, run, inputs, outputs, batch_, builder_.evaluator());
    }
    const int64_t calls = translation ? std::ssize(translation->program.calls) : 0;
    auto runner = scalar::Runner::IfFaster(std::move(translation),
                                           batches_ ? kWorthOfACall * (1 + calls) : kWorthOfAStep);
    if (!runner) {
      for (const Node* node : run) UG_RETURN_IF_ERROR(Emit(*node));
      return OkStatus();
    }
    ValueIds operands = inputs;
    operands.insert(operands.end(), outputs.begin(), outputs.end());
    const Ref<Step> step =
        batches_ ? Ref<Step>(New<BatchRun>(std::move(runner), batch_, graph_.Tensors(operands)))
                 : Ref<Step>(New<ScalarRun>(std::move(runner)));
    step->description = Message(batches_ ? "ScalarBatch(" : "Scalar(", run.size(), " ops)");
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
  const bool batches_;
  int64_t batch_ = 0;  // Of the run.
  std::vector<TensorRef> values_;
  std::vector<bool> held_;
  std::vector<int> uses_;  // By results, and by nodes that are in no run so far.
  std::vector<const Node*> run_;
};

StatusOr<GraphRef> CompileRuns(const Graph& graph, Evaluator& evaluator, bool batches) {
  const auto is_taken = [&](const Node& node) {
    return batches ? scalar::BatchOf(graph, node) > 0 : scalar::IsSmallWork(graph, node);
  };
  if (std::ranges::count_if(graph.nodes, is_taken) < 2) return GraphRef(&graph);
  return Refill(graph, evaluator,
                [&](GraphBuilder& builder, const Graph& whole, Inputs arguments, Outputs& results) {
                  return RunCollector(builder, whole, batches).Fill(arguments, results);
                });
}

}  // namespace

StatusOr<GraphRef> CompileScalarRuns(const Graph& graph, Evaluator& evaluator) {
  return CompileRuns(graph, evaluator, /*batches=*/false);
}

StatusOr<GraphRef> CompileBatchRuns(const Graph& graph, Evaluator& evaluator) {
  return CompileRuns(graph, evaluator, /*batches=*/true);
}

}  // namespace ug
