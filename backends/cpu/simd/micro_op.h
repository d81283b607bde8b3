// The operations that are short enough to be written out inside other code: by the two generators
// of machine code, by the interpreter of chains, and at the end of a matrix product.
//
// A primitive's row names its micro-op, if it has one. Without one it is a call of its loop.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_MICRO_OP_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_MICRO_OP_H_

#include <cstdint>

#include "core/tensor/dtype.h"

namespace ug::cpu {

enum class MicroOp : uint8_t {
  kNone,

  // Arithmetic. On floats each rounds as its primitive does, and a chain may hold it.
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMulNoNan,      // a * b, but 0 where b is.
  kMulAbsorbing,  // a * b, but 0 where either is.
  kReluGrad,      // a where b > 0, and 0 elsewhere.
  kNeg,
  kAbs,
  kSign,
  kSquare,
  kRelu,
  kSqrt,
  kReciprocal,

  // A chain of machine code may hold these too.
  kMaximum,
  kMinimum,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAnd,
  kOr,
  kNot,
  kSelect,
  kCast,

  // The rest serve the register machine only.
  kSin,
  kCos,
  kRsqrt,
  kSquaredDifference,
  kDivNoNan,
  kIsNan,
  kIsInf,
  kIsFinite,
};

// The floats that the hardware has instructions for.
enum class Precision : uint8_t { kNone, kSingle, kDouble };

// These are static, since each instruction set must keep its own copy.
static constexpr bool IsArithmetic(MicroOp op) {
  return op >= MicroOp::kAdd && op <= MicroOp::kReciprocal;
}

static constexpr Precision PrecisionOf(DType dtype) {
  return dtype == DType::kFloat32   ? Precision::kSingle
         : dtype == DType::kFloat64 ? Precision::kDouble
                                    : Precision::kNone;
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_MICRO_OP_H_
