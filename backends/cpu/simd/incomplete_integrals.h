// The incomplete gamma and beta functions, one number at a time. Each is NaN outside its domain.
//
// Eigen's stop after a fixed number of terms, and so are wrong from shapes of about 10^5 on.

#ifndef UNIGRAD_BACKENDS_CPU_SIMD_INCOMPLETE_INTEGRALS_H_
#define UNIGRAD_BACKENDS_CPU_SIMD_INCOMPLETE_INTEGRALS_H_

namespace ug::cpu {

// For a gamma number of shape a > 0: its density at x >= 0, and the probabilities that it is below
// and above x.
double GammaDensity(double a, double x);
double Igamma(double a, double x);
double Igammac(double a, double x);

// dx/da where Igamma(a, x) stays the same, and the derivative of Igamma by a.
double GammaQuantileSlope(double a, double x);
double IgammaByShape(double a, double x);

// The probability that a beta number of shapes a and b is below x.
double Betainc(double a, double b, double x);

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_SIMD_INCOMPLETE_INTEGRALS_H_
