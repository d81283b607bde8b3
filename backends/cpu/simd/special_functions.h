// The gamma family, one number at a time.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_SPECIAL_FUNCTIONS_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_SPECIAL_FUNCTIONS_H_

namespace ug::cpu {

// log |gamma(x)|. Unlike std::lgamma, it writes no global and so may run on any thread.
double Lgamma(double x);

// The derivative of Lgamma. NaN at the poles.
double Digamma(double x);

// The n-th derivative of Digamma. NaN unless n is a whole number.
double Polygamma(double n, double x);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_SPECIAL_FUNCTIONS_H_
