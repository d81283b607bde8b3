// The bits of integers.

#include "core/context/op_builder.h"

namespace ug {
namespace {

// The limit depends on the dtype, so it is applied before a narrow integer is widened.
template <OpName kShift>
Expr ClampedShift(Expansion& e) {
  const Expr y = e.input(1);
  const auto most = static_cast<double>(8 * SizeOf(y.dtype()) - 1);
  return Apply<kShift>({e.input(0), Minimum(Maximum(y, ScalarLike(y, 0)), ScalarLike(y, most))});
}

OpBuilder OnBits(OpList& ops, const char* name, const char* summary) {
  return ops.Binary(name, kIntegers, summary).NotDifferentiable();
}

}  // namespace

void AddBitwiseOps(OpList& ops) {
  OnBits(ops, "BitwiseAnd", "The bits that are set in both x and y.").Commutative();
  OnBits(ops, "BitwiseOr", "The bits that are set in x or y.").Commutative();
  OnBits(ops, "BitwiseXor", "The bits in which x and y differ.").Commutative();

  ops.Unary("Invert", kIntegers, "x with every bit flipped.")
      .NotDifferentiable()
      .Composite([](Expansion& e) {
        return Apply<"BitwiseXor">({e.input(0), ScalarLike(e.input(0), -1)});
      });

  OnBits(ops, "LeftShift", "x << y. The count y is clamped to [0, bits - 1].")
      .Composite(ClampedShift<"_LeftShift">);
  OnBits(ops, "RightShift",
         "x >> y, which keeps the sign of x. The count y is clamped to [0, bits - 1].")
      .Composite(ClampedShift<"_RightShift">);
  OnBits(ops, "_LeftShift", "LeftShift by a count that is in range.");
  OnBits(ops, "_RightShift", "RightShift by a count that is in range.");
}

}  // namespace ug
