#include "backends/cpu/scalar_trigonometry.h"

namespace ug::cpu::UG_ISA {
namespace {

// Short of pi / 2, so that rounding never gives more than 1.
constexpr float kRange = 1.5F;

// The minimax polynomial for the relative error, in Estrin's order.
float SinInRange(float x) {
  const float z = x * x;
  const float low = -1.666666120e-01F + 8.333131671e-03F * z;
  const float high = -1.981497771e-04F + 2.618954113e-06F * z;
  return x + (x * z) * (low + (z * z) * high);
}

// The C library keeps the sign of a zero.
float Sin(float x) {
  return __builtin_fabsf(x) <= kRange && x != 0 ? SinInRange(x) : __builtin_sinf(x);
}

float Cos(float x) {
  // pi / 2 in two parts; near the root the first difference is exact.
  const float complement = (1.57079637F - __builtin_fabsf(x)) - 4.37113883e-8F;
  return __builtin_fabsf(complement) <= kRange ? SinInRange(complement) : __builtin_cosf(x);
}

}  // namespace

const ScalarTrigonometry kScalarTrigonometry = {Sin, Cos};

}  // namespace ug::cpu::UG_ISA
