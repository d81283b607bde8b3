// The context that runs each op at once, on the CPU kernels. Safe to share between threads.

#ifndef UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_
#define UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "backends/cpu/threads/thread_pool.h"
#include "backends/eager/devices/threads.h"
#include "backends/eager/run_metadata.h"
#include "core/context/context.h"
#include "core/context/deadlines.h"

namespace ug {

class KernelTable;
class Rendezvous;

struct EagerOptions {
  int threads = 0;  // See cpu::ThreadPool.
  int devices = 1;
  // Fails the first op whose result holds a NaN or an infinity. Graphs then run op by op.
  bool check_numerics = false;
  // Compiles graphs into plans. Otherwise they are replayed op by op.
  bool optimize = true;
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

// What may end a run early, and what else belongs to one run.
struct RunControl {
  Ref<const Cancellation> cancellation;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  Ref<PeriodicCheck> check;
  Ref<RunMetadata> metadata;         // With one, graphs run op by op. The default is the base's.
  Rendezvous* rendezvous = nullptr;  // Of a run on several devices, for as long as that lasts.
};

class EagerContext final : public Context, public HasDeadlines {
 public:
  explicit EagerContext(const EagerOptions& options);
  // Shares the options and threads of `base`, and ends a run when `base` or `control` says so.
  EagerContext(EagerContext& base, RunControl control);

  Status Execute(const Op& op, Inputs inputs, Outputs& outputs) override;
  const Trace* trace() const override { return nullptr; }
  Context& host() override { return *this; }
  Status Poll() override;
  Ref<Context> WithoutDeadlines() override;

  const EagerOptions& options() const { return options_; }
  cpu::ThreadPool& pool() const { return threads_->pool; }
  DeviceThreads& devices() const { return threads_->devices; }
  RunMetadata* metadata() const { return control_.metadata.get(); }
  Rendezvous* rendezvous() const { return control_.rendezvous; }
  // The context that has no RunControl.
  EagerContext& root() { return base_ ? base_->root() : *this; }
  // How many contexts there are on top of that one, up to this.
  int depth() const { return base_ ? base_->depth() + 1 : 0; }
  // Fails, in the name of `user`, unless the context has that device.
  Status RequireDevice(const std::string& user, int device) const;
  // Whether Poll can ever fail.
  bool interruptible() const { return static_cast<bool>(base_); }

 private:
  struct Threads final : Object {
    explicit Threads(int count) : pool(count) {}
    cpu::ThreadPool pool;
    DeviceThreads devices;
  };

  Status ExecutePlaced(const Op& op, Inputs inputs, Outputs& outputs);
  Status DispatchTimed(const Op& op, Inputs inputs, Outputs& outputs);
  Status Dispatch(const Op& op, Inputs inputs, Outputs& outputs);

  EagerOptions options_;
  const KernelTable& kernels_;
  const Ref<Threads> threads_;
  const Ref<EagerContext> base_;
  RunControl control_;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_EAGER_CONTEXT_H_
