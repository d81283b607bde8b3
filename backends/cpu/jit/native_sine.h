// Sine and cosine of one float as x86-64 code of the least latency, for loops that wait for each
// result. They are within 3 ulp.

#ifndef UNIGRAD_BACKENDS_CPU_JIT_NATIVE_SINE_H_
#define UNIGRAD_BACKENDS_CPU_JIT_NATIVE_SINE_H_

#ifdef __x86_64__

#include <xbyak/xbyak.h>

namespace ug::scalar {

// Overwrites rax, rcx and the vector registers from this one up.
inline constexpr int kFirstSineScratch = 11;

// Sets `out`, which may be `x`, for a float64 if `wide`. For an argument that needs reducing, a
// zero or a NaN it leaves both alone and jumps to `otherwise`.
void EmitSine(Xbyak::CodeGenerator& code, bool cosine, bool wide, const Xbyak::Xmm& out,
              const Xbyak::Xmm& x, const Xbyak::Label& otherwise);

}  // namespace ug::scalar

#endif

#endif  // UNIGRAD_BACKENDS_CPU_JIT_NATIVE_SINE_H_
