// How values cross between the partitions of one run: the ops _Send and _Recv, and their queues.

#ifndef UNIGRAD_CORE_PASSES_DEVICES_RENDEZVOUS_H_
#define UNIGRAD_CORE_PASSES_DEVICES_RENDEZVOUS_H_

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "core/context/op.h"

namespace ug {

// A channel has one sender and one receiver. In a loop it carries a value each trip, in order.
class Rendezvous {
 public:
  // Waits while the channel is full, so that a loop cannot run far ahead of its consumer.
  Status Send(int64_t channel, TensorRef tensor);
  StatusOr<TensorRef> Receive(int64_t channel);

  // Fails every wait, now and later. The first error stays.
  void Abort(const Status& error);
  Status status();

 private:
  static constexpr size_t kCapacity = 16;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int64_t, std::deque<TensorRef>> channels_;
  Status status_;
};

// Both are stateful, so no pass drops them or changes their order. They use the rendezvous of the
// eager context that runs them.
Op SendOp(int64_t channel);
Op ReceiveOp(int64_t channel, const TensorSpec& spec);

}  // namespace ug

#endif  // UNIGRAD_CORE_PASSES_DEVICES_RENDEZVOUS_H_
