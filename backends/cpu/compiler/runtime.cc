#include "backends/cpu/compiler/runtime.h"

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/cpu/compiler/plan.h"
#include "core/graph/replay.h"

namespace ug {
namespace {

constexpr Pass kPasses[] = {
    Everywhere<SplitIntoViews>,
    Everywhere<FoldIndices>,
    Everywhere<KeepSparse>,
    WidenNarrowOps,
    IfControlFlow<CompileScalarLoops>,
    Everywhere<CompileBatchRuns>,
    Everywhere<CompileScalarRuns>,
    Everywhere<FuseWindows>,
    Everywhere<FuseProducts>,
    Everywhere<DeferSums>,
    PackOperands,
    Everywhere<PrepareSliceUpdates>,
    ReadBeforeUpdating,
    Everywhere<FuseElementwise>,
};

class CpuExecutable final : public Executable {
 public:
  explicit CpuExecutable(GraphRef graph) : plan_(Plan::Lower(std::move(graph))) {}

  Status Run(Evaluator& evaluator, Inputs arguments, Outputs& results) const override {
    Outputs taken = TakeArguments(arguments);
    for (TensorRef& argument : taken) UG_RETURN_IF_ERROR(BringToHost(argument));
    UG_RETURN_IF_ERROR(plan_->Run(evaluator, absl::MakeSpan(taken), results));
    GiveFreshIdentities(results);
    return OkStatus();
  }

  std::string Describe() const override { return plan_->ToString(); }

 private:
  const Ref<const Plan> plan_;
};

class Cpu final : public Runtime {
 public:
  StatusOr<bool> Keeps(const Op& op, Inputs inputs) const override {
    const Kernel* kernel = KernelTable::Get().Find(op.def());
    return kernel != nullptr && kernel->Serves(inputs);
  }
  absl::Span<const Pass> passes() const override { return kPasses; }
  StatusOr<Ref<const Executable>> Compile(GraphRef graph, Evaluator& /*evaluator*/) const override {
    return Ref<const Executable>(New<CpuExecutable>(std::move(graph)));
  }
  bool built_in() const override { return true; }
};

}  // namespace

const Runtime& CpuRuntime() {
  static const Runtime& runtime = *new Cpu;
  return runtime;
}

}  // namespace ug
