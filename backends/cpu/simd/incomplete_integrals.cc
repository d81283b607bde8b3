#include "backends/cpu/simd/incomplete_integrals.h"

#include <cmath>
#include <initializer_list>
#include <numbers>
#include <utility>

#include "backends/cpu/simd/special_functions.h"

namespace ug::cpu {
namespace {

constexpr double kNegligible = 1e-17;
constexpr double kFullTurn = 2 * std::numbers::pi;
// From this shape on, Stirling's series is exact.
constexpr double kStirlingShape = 15;

// A number and its derivative by the shape.
struct Sloped {
  double value, slope = 0;

  Sloped operator+(Sloped y) const { return {value + y.value, slope + y.slope}; }
  Sloped operator-() const { return {-value, -slope}; }
  Sloped operator*(Sloped y) const { return {value * y.value, slope * y.value + value * y.slope}; }
  Sloped Inverse() const { return {1 / value, -slope / value / value}; }
  bool Changes(Sloped sum) const {
    return std::abs(value) > kNegligible * std::abs(sum.value) ||
           std::abs(slope) > kNegligible * std::abs(sum.slope);
  }
};

// With the highest power first.
double Horner(double x, std::initializer_list<double> coefficients) {
  double sum = 0;
  for (const double coefficient : coefficients) sum = sum * x + coefficient;
  return sum;
}

// 1 / (b0 + a1 / (b1 + a2 / ...)), as the sum of the steps between its convergents. `level` gives
// an and bn. NaN if it does not settle.
template <typename Level>
Sloped ContinuedFraction(Sloped b0, Level level) {
  constexpr int kMostLevels = 1'000'000;
  Sloped ratio = b0.Inverse(), step = ratio, sum = step;
  for (int n = 1; n < kMostLevels; ++n) {
    const auto [a, b] = level(static_cast<double>(n));
    const Sloped carried = a * ratio;
    ratio = (b + carried).Inverse();
    step = -carried * ratio * step;
    sum = sum + step;
    if (!step.Changes(sum)) return sum;
  }
  return {NAN, NAN};
}

// m - log(1 + m) for m = x / a - 1. With s = m / (2 + m), the logarithm is 2 atanh(s).
double Deviance(double a, double x) {
  const double m = (x - a) / a;
  if (std::abs(m) > 0.5) return std::isinf(m) ? m : m - std::log(x / a);
  const double s = m / (2 + m);
  double sum = 0;
  for (int k = 37; k >= 3; k -= 2) sum = (sum + 1.0 / k) * (s * s);
  return (m - 2 * sum) * s;
}

// log(x^a exp(-x) / a!). For a large a, the terms that would cancel are left out.
double LogPoissonTerm(double a, double x) {
  if (a < kStirlingShape) return a * std::log(x) - x - Lgamma(a + 1);
  const double stirling = Horner(
      1 / (a * a), {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12});
  return -a * Deviance(a, x) - stirling / a - (std::log(kFullTurn) + std::log(a)) / 2;
}

// The lower tail over the Poisson term, for x < a + 1.
Sloped LowerSeries(double a, double x) {
  Sloped term{1}, sum{1};
  for (int n = 1; term.Changes(sum); ++n) {
    const double inverse = 1 / (a + n);
    term = term * Sloped{x * inverse, -x * inverse * inverse};
    sum = sum + term;
  }
  return sum;
}

// The upper tail over x times the density, for x >= a + 1.
Sloped UpperFraction(double a, double x) {
  return ContinuedFraction({x - a + 1, -1}, [=](double n) {
    return std::pair<Sloped, Sloped>{{n * (a - n), n}, {x - a + 2 * n + 1, -1}};
  });
}

// The upper tail for a < 1 and x < 2, where it can be tiny although x is below a + 1.
double UpperTailOfSmallShape(double a, double x) {
  const double rounded = 1 + a;
  const double log_factorial = Lgamma(rounded) + Digamma(rounded) * (a - (rounded - 1));
  const double log_first = a * std::log(x) - log_factorial;
  double sum = 0, term = 1;
  for (int n = 1; std::abs(term) > kNegligible; ++n) sum += (term *= -x / n) / (a + n);
  return -std::expm1(log_first) - a * std::exp(log_first) * sum;
}

// Here the series and the fraction take some 8 sqrt(a) terms, and one in 1 / a takes over.
bool NearHugePeak(double a, double x) { return a > 1e6 && std::abs(x - a) < 0.05 * a; }

bool InGammaDomain(double a, double x) { return a > 0 && x >= 0 && !(std::isinf(a) && a == x); }

double GammaTail(double a, double x, bool upper) {
  if (!InGammaDomain(a, x)) return NAN;
  if (x == 0 || std::isinf(a) || std::isinf(x)) return upper == (x < a) ? 1 : 0;
  if (NearHugePeak(a, x)) {
    // Temme's uniform expansion.
    const double deviance = Deviance(a, x), eta = std::copysign(std::sqrt(2 * deviance), x - a);
    const double first = Horner(
        eta, {1.0 / 25515, -139.0 / 777600, 1.0 / 2835, 1.0 / 864, -2.0 / 135, 1.0 / 12, -1.0 / 3});
    const double second = Horner(eta, {1.0 / 378, -1.0 / 288, -1.0 / 540});
    const double rest = std::exp(-a * deviance) / std::sqrt(kFullTurn * a) * (first + second / a);
    const double sign = upper ? 1 : -1;
    return std::erfc(sign * eta * std::sqrt(a / 2)) / 2 + sign * rest;
  }
  const bool below = x < a + 1;
  if (upper && below && a < 1) return UpperTailOfSmallShape(a, x);
  const double ratio = below ? LowerSeries(a, x).value : a * UpperFraction(a, x).value;
  const double tail = std::fmin(std::exp(LogPoissonTerm(a, x)) * ratio, 1);
  return below == upper ? 1 - tail : tail;
}

// For y = 1 - x, and an x below about the mean. This form of the fraction (DiDonato and Morris)
// needs no 1 - x of its own.
double LowerBetaTail(double a, double b, double x, double y) {
  const double sum = a + b, lead = a * y - b * x + 1;
  const double log_size =
      LogPoissonTerm(a, sum * x) + LogPoissonTerm(b, sum * y) - LogPoissonTerm(sum, sum);
  const Sloped fraction = ContinuedFraction({a / (a + 1) * lead}, [=](double n) {
    const double odd = a + 2 * n - 1, shared = n * (b - n) * x / odd;
    return std::pair<Sloped, Sloped>{{(a + (n - 1)) / odd * (sum + (n - 1)) * x * shared},
                                     {n + shared + (a + n) / (odd + 2) * (lead + n * (1 + y))}};
  });
  const double tail = a * fraction.value * (b / sum) * std::exp(log_size);
  return tail > 1 ? 1 : tail;
}

}  // namespace

double GammaDensity(double a, double x) {
  if (!InGammaDomain(a, x)) return NAN;
  if (std::isinf(a) || std::isinf(x)) return 0;
  if (x == 0) return std::pow(x, a - 1);
  if (a < kStirlingShape) return std::exp((a - 1) * std::log(x) - x - Lgamma(a));
  return std::exp(LogPoissonTerm(a, x)) / x * a;
}

double Igamma(double a, double x) { return GammaTail(a, x, /*upper=*/false); }
double Igammac(double a, double x) { return GammaTail(a, x, /*upper=*/true); }

double GammaQuantileSlope(double a, double x) {
  if (!InGammaDomain(a, x)) return NAN;
  if (x == 0 || std::isinf(a)) return 0;
  if (std::isinf(x)) return x;
  if (NearHugePeak(a, x)) {
    const double m = (x - a) / a, first = m == 0 ? 1 : std::log1p(m) / m;
    return x / a * (first + Horner(m, {-1.0 / 30, 1.0 / 20, -1.0 / 12, 1.0 / 6}) / a);
  }
  if (x < a + 1) {
    const Sloped series = LowerSeries(a, x);
    return -x / a * (series.slope + series.value * (std::log(x) - Digamma(a + 1)));
  }
  const Sloped fraction = UpperFraction(a, x);
  return x * (fraction.slope + fraction.value * (std::log(x) - Digamma(a)));
}

double IgammaByShape(double a, double x) {
  if (InGammaDomain(a, x) && (x == 0 || std::isinf(x))) return 0;
  return -GammaQuantileSlope(a, x) * GammaDensity(a, x);
}

double Betainc(double a, double b, double x) {
  const bool in_domain = a > 0 && b > 0 && x >= 0 && x <= 1 && !(std::isinf(a) && a == b);
  if (!in_domain) return NAN;
  if (x == 0 || x == 1) return x;
  if (std::isinf(a) || std::isinf(b)) return a < b ? 1 : 0;
  return x < (a + 1) / (a + b + 2) ? LowerBetaTail(a, b, x, 1 - x)
                                   : 1 - LowerBetaTail(b, a, 1 - x, x);
}

}  // namespace ug::cpu
