// The primitive elementwise loops, found by TensorFlow's op name and a dtype.
//
// An element's result depends on its operands alone, never on its position or on the length of the
// array, so fusing, tiling and threading change no bit. Integers wrap, and bools are 0 or 1.
// fused_loop.h applies primitives to operands that broadcast.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_ELEMENTWISE_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_ELEMENTWISE_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "backends/cpu/simd/vector_tables.h"
#include "core/tensor/dtype.h"

namespace ug::cpu {

struct Primitive {
  Loop loop = nullptr;  // See vector_tables.h for its arguments.
  const char* name = "";
  DType operand = DType::kInvalid;  // Of every operand, except that SelectV2's first is bool.
  DType result = DType::kInvalid;
  int arity = 0;
  int cost = 0;                   // Cycles for kCostElements elements that are in cache.
  const char* failure = nullptr;  // Why `loop` returns false; null if it never does.
  MicroOp micro_op = MicroOp::kNone;
  // At most one is set, for the operands' dtype. See PrimitiveTraits.
  float (*function32)(float) = nullptr;
  double (*function64)(double) = nullptr;
  // For a slope: the loop of its function, and the one that gives both.
  Loop slope_of = nullptr;
  PairLoop pair = nullptr;

  explicit operator bool() const { return loop != nullptr; }
  int64_t Cycles(int64_t elements) const { return elements / kCostElements * cost; }
  // INVALID_ARGUMENT, to return when `loop` has failed.
  absl::Status Failure() const;
};

// The primitive for operands of `dtype`, or an empty one. simd/per_isa/primitives.cc is the list.
// A search takes a fraction of a microsecond and allocates nothing.
Primitive FindPrimitive(std::string_view name, DType dtype);

// Wider elements and narrower vectors both take longer than the tables say.
int ScaleCost(int cost, size_t element_size);

// The primitive that joins two partial results of a reduction. It takes bools as uint8.
Primitive FindCombiner(Reduction reduction, DType dtype);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_ELEMENTWISE_H_
