#include "backends/cpu/kernels/kernel.h"

namespace ug {

void AddIdentityKernels(KernelTable& kernels) {
  kernels.Reshape("Identity");
  kernels.Reshape("StopGradient");
}

}  // namespace ug
