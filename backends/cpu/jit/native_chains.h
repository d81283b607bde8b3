// Chains as x86-64 code. Where the machine of chain.h has one accumulator, this keeps every value
// that no later instruction reads in a vector register. Every step rounds as its primitive does.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_NATIVE_CHAINS_H_
#define UNIGRAD_BACKENDS_CPU_JIT_NATIVE_CHAINS_H_

#include <memory>
#include <vector>

#include "absl/types/span.h"
#include "backends/cpu/simd/chain.h"

namespace ug::cpu {

struct NativeChain {
  // slots[out] = op(slots[in[0]], slots[in[1]]). `op` is one that takes its operands in order.
  struct Step {
    LinkOp op;
    int32_t out;
    int32_t in[2];  // The same twice for a unary op.
    unsigned scalars;
    int reads;  // How often `out` is read, in the chain and after it; -1 for an output.
  };

  int element_bytes;
  std::vector<Step> steps;
  std::vector<int32_t> prefetched;  // Slots along which it starts to fetch what lies `ahead`.
  int ahead = 0;
};

struct NativeChains {
  // Null where the CPU lacks AVX2 or the process may not map code.
  static std::shared_ptr<const NativeChains> Generate(absl::Span<const NativeChain> chains);

  // One for each chain. They ignore their links, and last as long as this object.
  std::vector<ChainLoop> loops;
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_JIT_NATIVE_CHAINS_H_
