// A chain is a run of float arithmetic whose values stay in vector registers from one link to the
// next. Every link rounds as its primitive does.
//
// jit/ turns chains into machine code, and these may also compare and select. The interpreter here
// needs no more than 16-byte vectors. It has one accumulator of several vectors, so choosing the
// next link is paid for once a block.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/simd/micro_op.h"

namespace ug::cpu {

// slots[out] = op(slots[in[0]], ...).
struct Link {
  MicroOp op = MicroOp::kNone;  // kNone after the last link.
  uint8_t arity = 0;
  uint8_t scalars = 0;  // As for a Loop. One operand at least is an array.
  int32_t out = 0;
  int32_t in[3] = {};  // The last one fills up those that the op does not have.
  int32_t reads = 0;   // How often `out` is read, in the chain and after it; -1 for an output.
  DType dtype = DType::kInvalid;  // Of the operands, apart from a condition.

  // What the interpreter does. The accumulator holds one operand, and `other` is the other.
  uint8_t code = 0;
  bool stores = true;
  int32_t load = -1;  // The slot that is read into the accumulator first, if any.
  int32_t other = 0;
};

// Runs a chain on `n` elements.
using ChainLoop = void (*)(int64_t n, const Link* chain, std::byte* const* slots);

// Completes `links`, and returns the interpreter for them.
ChainLoop PrepareToInterpret(std::span<Link> links, Precision precision);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_CHAIN_H_
