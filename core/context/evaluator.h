// The context in which ops are computed, as the rest of the library sees it.

#ifndef UNIGRAD_CORE_CONTEXT_EVALUATOR_H_
#define UNIGRAD_CORE_CONTEXT_EVALUATOR_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "core/context/context.h"
#include "core/platform/thread_pool.h"

namespace ug {

class Graph;
class Rendezvous;

struct EvaluatorOptions {
  int threads = 0;  // See ThreadPool.
  int devices = 1;
  // Fails the first op whose result holds a NaN or an infinity. Graphs then run op by op.
  bool check_numerics = false;
  // Hands graphs to a runtime. Otherwise they are replayed op by op.
  bool optimize = true;

  // For a PJRT plug-in. Where a path is null, the environment names it.
  Shared<std::string> pjrt_plugin;
  Shared<std::string> program_cache;
  bool tensor_float_32 = false;
};

struct Cancellation final : Object {
  std::atomic<bool> requested = false;
};

// A check that is too slow to make at every op. After a failure it is due again at once.
class PeriodicCheck final : public Object {
 public:
  PeriodicCheck(std::chrono::nanoseconds interval, std::function<Status()> check);
  Status RunIfDue();

 private:
  const std::chrono::nanoseconds interval_;
  const std::function<Status()> check_;
  std::atomic<std::chrono::nanoseconds> due_;
};

// Is told what ran where, and for how long, from any thread.
class Observer : public Object {
 public:
  using Clock = std::chrono::steady_clock;

  virtual void AddPartition(const Graph& graph, int device) = 0;
  virtual void AddExecution(const Op& op, int device, Clock::time_point start,
                            Clock::time_point end) = 0;
};

// What may end a run early, and what else belongs to one run.
struct RunControl {
  Ref<const Cancellation> cancellation;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  Ref<PeriodicCheck> check;
  Ref<Observer> observer;            // With one, graphs run op by op. The default is the base's.
  Rendezvous* rendezvous = nullptr;  // Of a run on several devices, for as long as that lasts.
  bool full_precision = false;       // Turns TensorFloat-32 off.
};

// Safe to share between threads.
class Evaluator : public Context {
 public:
  const Trace* trace() const final { return nullptr; }
  Evaluator& evaluator() final { return *this; }

  // One that shares the options and threads of this, and ends a run when this or `control` says so.
  virtual Ref<Evaluator> With(RunControl control) = 0;
  // The threads for work on the host.
  ThreadPool& pool() const { return pool_->value; }

  const EvaluatorOptions& options() const { return options_; }
  // Whether graphs go to a runtime.
  bool compiles() const { return options_.optimize && !options_.check_numerics; }
  Observer* observer() const { return control_.observer.get(); }
  Rendezvous* rendezvous() const { return control_.rendezvous; }

  // Fails once the run is cancelled or past its deadline. Loops ask every trip.
  Status Poll();
  // Whether Poll can ever fail.
  bool interruptible() const { return static_cast<bool>(base_); }
  // The same, which a cancellation or a failed check still stops, but no deadline.
  Ref<Evaluator> WithoutDeadlines();
  // The one that has no RunControl, and how many there are on top of that one, up to this.
  Evaluator& root() { return base_ ? base_->root() : *this; }
  int depth() const { return base_ ? base_->depth() + 1 : 0; }

 protected:
  explicit Evaluator(const EvaluatorOptions& options);
  Evaluator(Evaluator& base, RunControl control);

 private:
  struct Pool final : Object {
    explicit Pool(int threads) : value(threads) {}
    ThreadPool value;
  };

  EvaluatorOptions options_;
  const Ref<Pool> pool_;
  const Ref<Evaluator> base_;
  RunControl control_;
};

// Runs the op with a copy on the host in the place of each input that is on a device.
Status ExecuteOnHost(Evaluator& evaluator, const Op& op, Inputs inputs, Outputs& outputs);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_EVALUATOR_H_
