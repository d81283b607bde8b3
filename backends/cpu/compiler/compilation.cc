#include "backends/cpu/compiler/compilation.h"

#include <tuple>

#include "backends/cpu/compiler/passes/passes.h"
#include "backends/eager/devices/placement.h"
#include "backends/eager/eager_context.h"

namespace ug {
namespace {

// Passes on the polls of a compilation to the context of the run. A pass may ignore an error, as
// when it folds a constant, so the first one stays.
struct Watch final : Object {
  explicit Watch(EagerContext& host) : run(&host) {}

  Status Poll() {
    if (stop.ok() && ++polls > grace) stop = run->Poll();
    return stop;
  }

  const Ref<EagerContext> run;
  int64_t polls = 0;  // Of the pass at hand.
  int64_t grace = 0;
  Status stop;
};

// The context that passes compute in. It has nothing of the run's but its polls.
Ref<EagerContext> HostOfPasses(const Ref<Watch>& watch) {
  EagerContext& root = watch->run->root();
  if (!watch->run->interruptible()) return Ref<EagerContext>(&root);
  const auto check =
      New<PeriodicCheck>(std::chrono::nanoseconds(0), [watch] { return watch->Poll(); });
  return New<EagerContext>(root, RunControl{.check = check});
}

}  // namespace

Compilation::Compilation(const Op* loop, const Graph& graph, Inputs inputs) {
  for (int i = 0; i < inputs.size(); ++i) {
    const bool captured =
        loop == nullptr && graph.values[graph.parameters[i]]->value() == inputs[i];
    signature_.push_back(captured ? TensorRef(inputs[i]) : inputs[i]->Outline());
  }
}

bool Compilation::Serves(Inputs inputs) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor* expected = signature_[i].get();
    if (expected != inputs[i] &&
        (expected->value() != nullptr || !(expected->spec() == inputs[i]->spec())))
      return false;
  }
  return true;
}

StatusOr<GraphRef> Compilation::FirstPass(Context& host, const Op* loop, const Graph& graph) const {
  const TensorPointers arguments = Borrow(signature_);
  Closure whole{GraphRef(&graph)};
  if (loop != nullptr) {
    const auto emit = [&](Context& builder, Inputs variables, Outputs& results) {
      return builder.Execute(*loop, variables, results);
    };
    UG_ASSIGN_OR_RETURN(whole, TraceBody(host, "while", SpecsOf(arguments), emit));
  }
  if (NamedDevices(*whole.graph).reset(0).any()) {
    return absl::FailedPreconditionError("a plan runs on one device");
  }
  return Specialize(*whole.graph, arguments, host);
}

Status Compilation::Resume(EagerContext& host, const Op* loop, const Graph& graph) const {
  Progress progress;
  {
    const std::lock_guard lock(mutex_);
    if (finished_) return OkStatus();
    progress = progress_;
  }
  const auto watch = New<Watch>(host);
  const Ref<EagerContext> inner = HostOfPasses(watch);
  const absl::Span<const Pass> later = LaterPasses();
  for (const int first = progress.passes; progress.passes <= std::ssize(later);) {
    watch->polls = 0;
    watch->grace = progress.grace;
    StatusOr<GraphRef> next = progress.passes == 0
                                  ? FirstPass(*inner, loop, graph)
                                  : later[progress.passes - 1](*progress.graph, *inner);
    if (!watch->stop.ok()) {
      if (progress.passes == first) progress.grace = 2 * watch->polls;
      Keep(std::move(progress));
      return watch->stop;
    }
    if (!next.ok()) {
      Conclude(next.status());
      return OkStatus();
    }
    progress = {progress.passes + 1, *std::move(next)};
    // A pass that has nothing to do, or is within its grace, makes no poll of its own.
    if (Status stop = host.Poll(); !stop.ok()) {
      Keep(std::move(progress));
      return stop;
    }
  }
  Conclude(Plan::Lower(progress.graph));
  return OkStatus();
}

// What these two replace is dropped outside the lock, since that may run a user's destructor.
void Compilation::Keep(Progress progress) const {
  const std::lock_guard lock(mutex_);
  const auto rank = [](const Progress& p) { return std::tuple(p.passes, p.grace); };
  if (!finished_ && rank(progress) > rank(progress_)) std::swap(progress, progress_);
}

void Compilation::Conclude(StatusOr<Ref<const Plan>> plan) const {
  Progress spent;
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  std::swap(spent, progress_);
  plan_ = std::move(plan);
  finished_ = true;
}

}  // namespace ug
