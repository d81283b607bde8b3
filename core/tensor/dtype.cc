#include "core/tensor/dtype.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace ug {

double RoundTo(DType dtype, double value) {
  if (kNarrowFloats.contains(dtype)) return DecodeFloat(dtype, EncodeFloat(dtype, value));
  return VisitFloat(dtype, [&]<typename T>(T /*type*/) -> double { return static_cast<T>(value); });
}

// Without its sign, a float's bits count the floats below it. Subnormals are as far apart as the
// smallest normals, and a significand that rounds up to 2 carries into the exponent.
uint32_t EncodeFloat(DType dtype, double value) {
  const DTypeInfo& info = InfoOf(dtype);
  const int fraction_bits = info.digits - 1, least = 1 - info.max_exponent();
  const uint32_t sign = std::signbit(value) ? 1U << (8 * info.size - 1) : 0;
  const uint32_t infinity = (2U * info.max_exponent() + 1) << fraction_bits;
  if (std::isnan(value)) return sign | infinity | 1U << (fraction_bits - 1);
  const int exponent = std::max(std::ilogb(value), least);
  if (exponent > info.max_exponent()) return sign | infinity;
  const double units = std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent));
  return sign | (((exponent - least) << fraction_bits) + static_cast<uint32_t>(units));
}

double DecodeFloat(DType dtype, uint32_t bits) {
  const DTypeInfo& info = InfoOf(dtype);
  const int fraction_bits = info.digits - 1, bias = info.max_exponent();
  const uint32_t sign = 1U << (8 * info.size - 1), one = 1U << fraction_bits;
  const int field = static_cast<int>((bits & ~sign) >> fraction_bits);
  const uint32_t fraction = bits % one;
  const double magnitude = field > 2 * bias ? (fraction == 0 ? INFINITY : NAN)
                                            : std::ldexp(field == 0 ? fraction : one + fraction,
                                                         std::max(field, 1) - bias - fraction_bits);
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

void ThrowUnhandled(DType dtype) {
  throw std::logic_error(std::string("a routine was given ") + NameOf(dtype) + ", which it lacks");
}

}  // namespace ug
