// Chooses, once, the instruction set that the vector routines use.
//
// The files in per_isa/ are compiled once for each set, inside `namespace ug::cpu::UG_ISA`. They
// export constant tables of functions over raw pointers and nothing else: a shared inline function
// or a static constructor there would leak wide instructions into the baseline.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_ISA_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_ISA_H_

namespace ug::cpu {

enum class Isa { kBaseline, kAvx2, kAvx512 };

// The widest set that the CPU has, lowered by UNIGRAD_ISA=baseline|avx2|avx512.
Isa ActiveIsa();
const char* NameOf(Isa isa);

}  // namespace ug::cpu

// Inside ug::cpu, declares the table `name` that each set defines; UG_ACTIVE_TABLE picks one.
#define UG_DECLARE_TABLE(Type, name) \
  namespace baseline {               \
  extern const Type name;            \
  }                                  \
  namespace avx2 {                   \
  extern const Type name;            \
  }                                  \
  namespace avx512 {                 \
  extern const Type name;            \
  }

#if defined(__x86_64__) && !defined(UG_ONE_ISA)
#define UG_ACTIVE_TABLE(name)                 \
  (ActiveIsa() == Isa::kAvx512 ? avx512::name \
   : ActiveIsa() == Isa::kAvx2 ? avx2::name   \
                               : baseline::name)
#else
#define UG_ACTIVE_TABLE(name) (baseline::name)
#endif

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_ISA_H_
