// A chain is a run of cheap float steps as code for a machine with one accumulator.
//
// The accumulator is a block of vector registers, so a value that only the next step reads never
// touches memory, and choosing the next link is paid for once a block. Every link rounds as its
// primitive does.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_

#include <cstddef>
#include <cstdint>

#include "backends/cpu/simd/isa.h"

namespace ug::cpu {

// What a link does to the accumulator a, given its operand x and its factor y.
enum class LinkOp : uint8_t {
  kAdd,                 // a + x
  kMul,                 // a * x
  kSub,                 // a - x
  kSubFrom,             // x - a
  kDiv,                 // a / x
  kDivInto,             // x / a
  kMulNoNan,            // MulNoNan(a, x)
  kMulNoNanSwapped,     // MulNoNan(x, a)
  kMulAbsorbing,        // a * x, but 0 where either is
  kReluGrad,            // ReluGrad(a, x)
  kReluGradSwapped,     // ReluGrad(x, a)
  kAddProduct,          // a + x * y
  kAddMulNoNan,         // a + MulNoNan(x, y)
  kAddMulNoNanSwapped,  // a + MulNoNan(y, x)
  kNeg,
  kSquare,
  kRelu,
  kSqrt,
  kPrefetch,  // Starts to fetch what lies `ahead` bytes further along x.
  kEnd,
};

// Static, since each instruction set must keep its own copy.
static constexpr uint8_t LinkCode(LinkOp op, bool scalar_operand) {
  return 2 * static_cast<int>(op) + (scalar_operand ? 1 : 0);
}

inline constexpr int32_t kNoSlot = -1;

// All but the first two are slots. Only the operand may be a scalar.
struct Link {
  uint8_t code;
  uint16_t ahead = 0;
  int32_t operand = 0;
  int32_t factor = 0;
  int32_t load = kNoSlot;   // Is read into the accumulator first.
  int32_t store = kNoSlot;  // Gets the accumulator afterwards.
};

// Runs the links up to kEnd on `n` elements.
using ChainLoop = void (*)(int64_t n, const Link* chain, std::byte* const* slots);

struct ChainTable {
  ChainLoop float32, float64;
};

UG_DECLARE_TABLE(ChainTable, kChains)

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_
