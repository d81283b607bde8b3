#include "backends/cpu/simd/isa.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace ug::cpu {
namespace {

Isa WidestIsa() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::kBaseline;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  return avx512 ? Isa::kAvx512 : Isa::kAvx2;
#else
  return Isa::kBaseline;
#endif
}

Isa ChooseIsa() {
  const char* limit = std::getenv("UNIGRAD_ISA");
  for (const Isa isa : {Isa::kBaseline, Isa::kAvx2}) {
    if (limit != nullptr && std::strcmp(limit, NameOf(isa)) == 0) return std::min(isa, WidestIsa());
  }
  return WidestIsa();
}

}  // namespace

Isa ActiveIsa() {
  static const Isa isa = ChooseIsa();
  return isa;
}

const char* NameOf(Isa isa) {
  return isa == Isa::kAvx512 ? "avx512" : isa == Isa::kAvx2 ? "avx2" : "baseline";
}

}  // namespace ug::cpu
