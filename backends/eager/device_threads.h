// The threads of an eager context's devices.

#ifndef UNIGRAD_BACKENDS_EAGER_DEVICE_THREADS_H_
#define UNIGRAD_BACKENDS_EAGER_DEVICE_THREADS_H_

#include <atomic>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

namespace ug {

// Device 0 is whichever thread calls in. Any other has a thread that starts at its first task; a
// forked child starts its own. A task never queues: if its device's thread is on another run, or
// waits for the very callback that brings the task, a spare thread of that device takes it. So the
// tasks of one run may wait for each other, whatever else is running.
class DeviceThreads {
 public:
  DeviceThreads() = default;
  DeviceThreads(const DeviceThreads&) = delete;
  DeviceThreads& operator=(const DeviceThreads&) = delete;
  ~DeviceThreads();

  // The device that the calling thread belongs to.
  int current() const;

  // Runs task(i) on devices[i], all at once, and waits for them. The devices are distinct. A task's
  // exception reaches the caller.
  void Run(absl::Span<const int> devices, absl::FunctionRef<void(int)> task);

 private:
  class Worker;
  class Crew;

  Crew& crew();

  std::atomic<Crew*> crew_ = nullptr;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_EAGER_DEVICE_THREADS_H_
