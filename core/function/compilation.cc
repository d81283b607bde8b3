#include "core/function/compilation.h"

#include <tuple>

#include "core/function/recent.h"

namespace ug {
namespace {

// Passes on the polls of a compilation to the context of the run. A pass may ignore an error, as
// when it folds a constant, so the first one stays.
struct Watch final : Object {
  explicit Watch(Evaluator& evaluator) : run(&evaluator) {}

  Status Poll() {
    if (stop.ok() && ++polls > grace) stop = run->Poll();
    return stop;
  }

  const Ref<Evaluator> run;
  int64_t polls = 0;  // Of the pass at hand.
  int64_t grace = 0;
  Status stop;
};

// The context that passes compute in. It has nothing of the run's but its polls.
Ref<Evaluator> EvaluatorOfPasses(const Ref<Watch>& watch) {
  Evaluator& root = watch->run->root();
  if (!watch->run->interruptible()) return Ref<Evaluator>(&root);
  const auto check =
      New<PeriodicCheck>(std::chrono::nanoseconds(0), [watch] { return watch->Poll(); });
  return root.With(RunControl{.check = check});
}

struct Compilations final : Object {
  Recent<Compilation, 32> recent;
};

// Whether a captured tensor becomes a constant. Shapes may follow from a few integers.
bool IsEmbedded(const Runtime& runtime, const Tensor& captured) {
  return captured.spec().is_static() &&
         (runtime.built_in() ||
          (kIndices.contains(captured.dtype()) && captured.size() <= 2 * kMaxRank));
}

}  // namespace

Compilation::Compilation(const Runtime& runtime, const Graph& graph, Inputs inputs)
    : runtime_(runtime) {
  for (int i = 0; i < inputs.size(); ++i) {
    const Tensor& parameter = *graph.values[graph.parameters[i]];
    if (parameter.value() == inputs[i] && IsEmbedded(runtime, *inputs[i])) {
      signature_.emplace_back(inputs[i]);
    } else {
      // The lists that a loop leaves for its gradient would call for a program for each trip count.
      signature_.push_back(
          (parameter.dtype() == DType::kVariant ? parameter : *inputs[i]).Outline());
    }
  }
}

bool Compilation::Serves(const Runtime& runtime, Inputs inputs) const {
  if (&runtime != &runtime_ || inputs.size() != signature_.size()) return false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& expected = *signature_[i];
    if (&expected == inputs[i]) continue;
    if (expected.value() != nullptr) return false;
    const bool lists = expected.dtype() == DType::kVariant && inputs[i]->dtype() == DType::kVariant;
    if (!lists && !(expected.spec() == inputs[i]->spec())) return false;
  }
  return true;
}

StatusOr<GraphRef> Compilation::FirstPass(Evaluator& evaluator, const Graph& graph) const {
  const auto keeps = [&](const Op& op, Inputs inputs) { return runtime_.Keeps(op, inputs); };
  StatusOr<GraphRef> exact = Specialize(graph, Borrow(signature_), keeps, evaluator);
  if (exact.ok() || runtime_.built_in()) return exact;
  // Exact shapes may show a fault in a branch that the run never takes.
  Outputs traced = signature_;
  for (int i = 0; i < traced.size(); ++i) {
    if (traced[i]->value() == nullptr) traced[i] = graph.values[graph.parameters[i]]->Outline();
  }
  if (SpecsOf(Borrow(traced)) == SpecsOf(Borrow(signature_))) return exact;
  return Specialize(graph, Borrow(traced), keeps, evaluator);
}

Status Compilation::Resume(Evaluator& evaluator, const Graph& graph) const {
  Progress progress;
  {
    const std::lock_guard lock(mutex_);
    if (finished_) return OkStatus();
    progress = progress_;
  }
  const auto watch = New<Watch>(evaluator);
  const Ref<Evaluator> inner = EvaluatorOfPasses(watch);
  std::vector<Pass> later(SharedPasses().begin(), SharedPasses().end());
  later.insert(later.end(), runtime_.passes().begin(), runtime_.passes().end());
  for (const int first = progress.passes; progress.passes <= std::ssize(later);) {
    watch->polls = 0;
    watch->grace = progress.grace;
    StatusOr<GraphRef> next = progress.passes == 0
                                  ? FirstPass(*inner, graph)
                                  : later[progress.passes - 1](*progress.graph, *inner);
    if (!watch->stop.ok()) {
      if (progress.passes == first) progress.grace = 2 * watch->polls;
      Keep(std::move(progress));
      return watch->stop;
    }
    if (!next.ok()) return Conclude(next.status());
    progress = {progress.passes + 1, *std::move(next)};
    // A pass that has nothing to do, or is within its grace, makes no poll of its own.
    if (Status stop = evaluator.Poll(); !stop.ok()) {
      Keep(std::move(progress));
      return stop;
    }
  }
  return Conclude(runtime_.Compile(progress.graph, evaluator.root()));
}

// What these two replace is dropped outside the lock, since that may run a user's destructor.
void Compilation::Keep(Progress progress) const {
  const std::lock_guard lock(mutex_);
  const auto rank = [](const Progress& p) { return std::tuple(p.passes, p.grace); };
  if (!finished_ && rank(progress) > rank(progress_)) std::swap(progress, progress_);
}

Status Compilation::Conclude(StatusOr<Ref<const Executable>> executable) const {
  if (!executable.ok() && !runtime_.built_in()) return executable.status();
  Progress spent;
  const std::lock_guard lock(mutex_);
  if (finished_) return OkStatus();
  std::swap(spent, progress_);
  executable_ = std::move(executable);
  finished_ = true;
  return OkStatus();
}

StatusOr<Ref<const Compilation>> Compile(const Runtime& runtime, Evaluator& evaluator,
                                         const Graph& graph, Inputs inputs) {
  StatusOr<Ref<const Compilation>> found = graph.Attachment<Compilations>().recent.FindOrMake(
      [&](const Compilation& compilation) { return compilation.Serves(runtime, inputs); },
      [&]() -> StatusOr<Ref<const Compilation>> {
        UG_RETURN_IF_ERROR(CheckArguments(graph.name, ParameterSpecs(graph), inputs));
        return Ref<const Compilation>(New<Compilation>(runtime, graph, inputs));
      });
  if (found.ok()) UG_RETURN_IF_ERROR((*found)->Finish(evaluator, graph));
  return found;
}

}  // namespace ug
