#include "backends/cpu/jit/native_sine.h"

#ifdef __x86_64__

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ug::scalar {
namespace {

using Xbyak::Xmm;

// Short of pi / 2, so that rounding never gives more than 1.
constexpr double kRange = 1.5;

template <typename T, int kTerms>
struct Constants {
  T half_pi[2];      // In two parts; near the root of the cosine the first difference is exact.
  T series[kTerms];  // (sin(x) / x - 1) / z in z = x^2, lowest power first.
};

// The minimax polynomial for the relative error.
constexpr Constants<float, 4> kFloat32 = {
    {1.57079637F, -4.37113883e-8F},
    {-1.666666120e-01F, 8.333131671e-03F, -1.981497771e-04F, 2.618954113e-06F}};

// Taylor's.
constexpr auto kFloat64 = [] {
  Constants<double, 10> constants = {{1.5707963267948966, 6.123233995736766e-17}, {}};
  double factorial = 1;
  for (int i = 0; i < 10; ++i) {
    factorial *= -(2 * i + 2) * (2 * i + 3);
    constants.series[i] = 1 / factorial;
  }
  return constants;
}();

// The instruction for T: vaddss or vaddsd.
#define UG_SCALAR(name, ...) (kWide ? code.name##d(__VA_ARGS__) : code.name##s(__VA_ARGS__))

template <typename T, int kTerms>
void Emit(Xbyak::CodeGenerator& code, const Constants<T, kTerms>& constants, bool cosine,
          const Xmm& out, Xmm x, const Xbyak::Label& otherwise) {
  using Xbyak::util::rax, Xbyak::util::rcx;
  constexpr bool kWide = sizeof(T) == 8;
  using Bits = std::conditional_t<kWide, uint64_t, uint32_t>;
  const Xmm angle(kFirstSineScratch), z(kFirstSineScratch + 1), z2(kFirstSineScratch + 2),
      sum(kFirstSineScratch + 3), pair(kFirstSineScratch + 4);
  const auto table = reinterpret_cast<uintptr_t>(&constants);
  const auto at = [&](const T& constant) {
    return code.ptr[rcx + (reinterpret_cast<uintptr_t>(&constant) - table)];
  };
  if (cosine) {  // cos(x) = sin(pi / 2 - |x|)
    code.mov(rax, Bits{1} << (8 * sizeof(T) - 1));
    code.vmovq(z, rax);
    code.vorps(angle, x, z);
    code.mov(rcx, table);
    for (const T& part : constants.half_pi) UG_SCALAR(vadds, angle, angle, at(part));
    x = angle;
  }
  // Doubling the bits drops the sign, and taking one away puts zero beyond the range.
  code.vmovq(rax, x);
  code.lea(rax, code.ptr[rax + rax - 1]);
  code.mov(rcx, 2 * uint64_t{std::bit_cast<Bits>(T{kRange})});
  kWide ? code.cmp(rax, rcx) : code.cmp(rax.cvt32(), rcx.cvt32());
  code.jae(otherwise, Xbyak::CodeGenerator::T_NEAR);

  // Horner's rule in z^2 over pairs of terms, which are computed beside it.
  code.mov(rcx, table);
  UG_SCALAR(vmuls, z, x, x);
  UG_SCALAR(vmuls, z2, z, z);
  for (int i = kTerms - 2; i >= 0; i -= 2) {
    const Xmm& next = i == kTerms - 2 ? sum : pair;
    UG_SCALAR(vmovs, next, at(constants.series[i]));
    UG_SCALAR(vfmadd231s, next, z, at(constants.series[i + 1]));
    if (i != kTerms - 2) UG_SCALAR(vfmadd213s, sum, z2, pair);
  }
  UG_SCALAR(vmuls, z, z, x);
  UG_SCALAR(vfmadd213s, sum, z, x);
  code.vmovaps(out, sum);
}

#undef UG_SCALAR

}  // namespace

void EmitSine(Xbyak::CodeGenerator& code, bool cosine, bool wide, const Xmm& out, const Xmm& x,
              const Xbyak::Label& otherwise) {
  wide ? Emit(code, kFloat64, cosine, out, x, otherwise)
       : Emit(code, kFloat32, cosine, out, x, otherwise);
}

}  // namespace ug::scalar

#endif
