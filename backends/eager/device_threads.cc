#include "backends/eager/device_threads.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "core/platform/fork.h"
#include "core/platform/stack.h"
#include "core/platform/thread.h"

namespace ug {
namespace {

using Task = absl::FunctionRef<void(int)>;

thread_local const DeviceThreads* current_owner = nullptr;
thread_local int current_device = 0;

std::exception_ptr Attempt(Task task, int index) noexcept {
  try {
    task(index);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

class DeviceThreads::Worker {
 public:
  Worker(const DeviceThreads& owner, int device)
      : device_(device), thread_([this, &owner] { Serve(owner); }) {}

  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_one();
  }

  // A worker serves one caller at a time, from its making or a successful claim to its release.
  bool TryClaim(int device) { return device == device_ && !claimed_.exchange(true); }
  struct Release {
    void operator()(Worker* worker) const { worker->claimed_ = false; }
  };

  void Start(Task task, int index) {
    {
      const std::lock_guard lock(mutex_);
      task_.emplace(task);
      index_ = index;
      call_depth_ = CallLevel::Depth();
    }
    changed_.notify_one();
  }

  std::exception_ptr Wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !task_; });
    return std::exchange(error_, nullptr);
  }

 private:
  void Serve(const DeviceThreads& owner) {
    current_owner = &owner;
    current_device = device_;
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return task_ || stopping_; });
      if (stopping_) return;
      lock.unlock();
      const CallLevel level(call_depth_);
      error_ = Attempt(*task_, index_);
      lock.lock();
      task_.reset();
      changed_.notify_one();
    }
  }

  const int device_;
  std::atomic<bool> claimed_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Task> task_;
  int index_ = 0;
  int call_depth_ = 0;
  std::exception_ptr error_;
  bool stopping_ = false;
  Thread thread_;  // Last, so that it ends first.
};

class DeviceThreads::Crew {
 public:
  using Claim = std::unique_ptr<Worker, Worker::Release>;

  // True in a forked child. The crew is then abandoned: its locks and threads are the parent's.
  bool inherited() const { return fork_count_ != ForkCount(); }

  // The oldest idle worker of the device, so that runs that do not overlap all get the same one.
  Claim ClaimWorker(const DeviceThreads& owner, int device) {
    const std::lock_guard lock(mutex_);
    for (const std::unique_ptr<Worker>& worker : workers_) {
      if (worker->TryClaim(device)) return Claim(worker.get());
    }
    return Claim(workers_.emplace_back(std::make_unique<Worker>(owner, device)).get());
  }

 private:
  const int fork_count_ = ForkCount();
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

DeviceThreads::~DeviceThreads() {
  if (const Crew* crew = crew_.load(); crew != nullptr && !crew->inherited()) delete crew;
}

int DeviceThreads::current() const { return current_owner == this ? current_device : 0; }

DeviceThreads::Crew& DeviceThreads::crew() {
  Crew* crew = crew_.load();
  if (crew != nullptr && !crew->inherited()) return *crew;
  auto fresh = std::make_unique<Crew>();
  return crew_.compare_exchange_strong(crew, fresh.get()) ? *fresh.release() : *crew;
}

void DeviceThreads::Run(absl::Span<const int> devices, Task task) {
  const int count = static_cast<int>(devices.size());
  auto here = std::ranges::find(devices, current());
  if (here == devices.end()) here = std::ranges::find(devices, 0);
  const int own = static_cast<int>(here - devices.begin());
  if (count == 1 && own == 0) return task(0);

  // Making a thread may fail, so no task starts until each has one.
  std::vector<Crew::Claim> workers(count);
  for (int i = 0; i < count; ++i) {
    if (i != own) workers[i] = crew().ClaimWorker(*this, devices[i]);
  }
  for (int i = 0; i < count; ++i) {
    if (i != own) workers[i]->Start(task, i);
  }
  std::exception_ptr error = own < count ? Attempt(task, own) : nullptr;
  for (const Crew::Claim& worker : workers) {
    if (!worker) continue;
    if (std::exception_ptr thrown = worker->Wait()) error = std::move(thrown);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace ug
