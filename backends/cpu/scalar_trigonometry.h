// Sine and cosine of one float with the least latency, for loops that wait for each result. They
// are within 3 ulp, and leave arguments that need reducing to the C library.

#ifndef UNIGRAD_BACKENDS_CPU_SCALAR_TRIGONOMETRY_H_
#define UNIGRAD_BACKENDS_CPU_SCALAR_TRIGONOMETRY_H_

#include "backends/cpu/isa.h"

namespace ug::cpu {

struct ScalarTrigonometry {
  float (*sin)(float);
  float (*cos)(float);
};

UG_DECLARE_TABLE(ScalarTrigonometry, kScalarTrigonometry)

inline const ScalarTrigonometry& ActiveScalarTrigonometry() {
  return UG_ACTIVE_TABLE(kScalarTrigonometry);
}

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SCALAR_TRIGONOMETRY_H_
