#include "backends/cpu/thread_pool.h"

namespace ug::cpu {

ThreadPool::ThreadPool(int threads) : threads_(threads > 0 ? threads : 1) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::Run(int64_t count, absl::FunctionRef<void(int64_t)> task) {
  for (int64_t i = 0; i < count; ++i) task(i);
}

}  // namespace ug::cpu
