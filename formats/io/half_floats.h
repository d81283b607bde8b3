// The 16-bit floats that files hold. We have no such dtype, and widen them as they are read.

#ifndef UNIGRAD_FORMATS_IO_HALF_FLOATS_H_
#define UNIGRAD_FORMATS_IO_HALF_FLOATS_H_

#include <bit>
#include <cstdint>

namespace ug::files {

struct Float16 {
  uint16_t bits;

  explicit operator float() const {
    const uint32_t sign = uint32_t{bits & 0x8000U} << 16;
    const uint32_t exponent = (bits >> 10) & 0x1f;
    const uint32_t fraction = bits & 0x3ff;
    // The exponent's bias is 15 here and 127 there. A subnormal is its fraction times 2^-24.
    const uint32_t magnitude =
        exponent == 0 ? std::bit_cast<uint32_t>(static_cast<float>(fraction) * 0x1p-24F)
                      : (exponent == 0x1f ? 0xff : exponent + 127 - 15) << 23 | fraction << 13;
    return std::bit_cast<float>(sign | magnitude);
  }
};

struct BFloat16 {
  uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace ug::files

#endif  // UNIGRAD_FORMATS_IO_HALF_FLOATS_H_
