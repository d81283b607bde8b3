#include "core/platform/barrier.h"

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace ug {

bool FenceAllThreads() {
#ifdef __linux__
  const auto run = [](int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; };
  return run(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) && run(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
#else
  return false;
#endif
}

}  // namespace ug
