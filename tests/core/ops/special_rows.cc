// Special functions in their ordinary range. The Python tests have their tails.

#include <cmath>
#include <numbers>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

using Real = long double;
constexpr double kInf = INFINITY, kNan = NAN;

Real Ndtr(Real x) { return std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; }

// By bisection.
double Inverse(Real (*rising)(Real), double y) {
  Real x = 0;
  for (Real step = 4; step > 1e-17; step /= 2) x += rising(x) < y ? step : -step;
  return x;
}

Real Bessel(int order, Real x) {
  Real term = order == 0 ? 1 : x / 2, sum = term;
  for (int k = 1; k < 60; ++k) sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

Real GammaDensity(Real a, Real x) { return std::pow(x, a - 1) * std::exp(-x) / std::tgamma(a); }

Real LowerGamma(Real a, Real x) {
  Real term = x / a, sum = term;
  for (int n = 1; n < 100; ++n) sum += term *= x / (a + n);
  return sum * GammaDensity(a, x);
}

double LowerGammaByShape(double a, double x) {
  constexpr Real kStep = 1e-4;
  const auto rise = [&](Real h) { return LowerGamma(a + h, x) - LowerGamma(a - h, x); };
  return (8 * rise(kStep) - rise(2 * kStep)) / (12 * kStep);
}

double LowerBeta(double a, double b, double x) {
  Real term = 1 / Real{a}, sum = term;
  for (int n = 0; n < 500; ++n) sum += term *= (Real{a} + b + n) / (Real{a} + 1 + n) * x;
  return sum * std::pow(x, a) * std::pow(1 - x, b) * std::tgamma(a + b) / std::tgamma(a) /
         std::tgamma(b);
}

void AddUnaryRows(Rows& rows) {
  const struct {
    const char* op;
    double (*function)(double);
    double low, high;
  } cases[] = {
      {"Ndtr", [](double x) -> double { return Ndtr(x); }, -5, 5},
      {"LogNdtr", [](double x) -> double { return std::log(Ndtr(x)); }, -16, 5},
      {"Ndtri", [](double p) { return Inverse(Ndtr, p); }, 0.02, 0.98},
      {"Erfinv", [](double y) { return Inverse(erfl, y); }, -0.95, 0.95},
      {"BesselI0", [](double x) -> double { return Bessel(0, x); }, -4, 4},
      {"BesselI1", [](double x) -> double { return Bessel(1, x); }, -4, 4},
      {"BesselI0e", [](double x) -> double { return Bessel(0, x) / expl(fabs(x)); }, -25, 25},
      {"BesselI1e", [](double x) -> double { return Bessel(1, x) / expl(fabs(x)); }, -25, 25},
  };
  for (const auto& c : cases) {
    rows.Add(c.op, {Floats({3, 23}, c.low, c.high)}).Each(c.function);
    rows.Add(c.op, {Floats({2, 0})}).Each(c.function).NoGradientCheck();
    rows.Add(c.op, {I32(1)}).Fails("x is int32");
  }

  const Array ends = F64({3}, {-kInf, kInf, kNan});
  const std::pair<const char*, Values> limits[] = {
      {"Ndtr", {0, 1, kNan}},           {"LogNdtr", {-kInf, 0, kNan}},
      {"BesselI0e", {0, 0, kNan}},      {"BesselI1e", {0, 0, kNan}},
      {"BesselI0", {kInf, kInf, kNan}}, {"BesselI1", {-kInf, kInf, kNan}}};
  for (const auto& [op, values] : limits) {
    rows.Add(op, {ends}).Gives(F64({3}, values)).NoGradientCheck().NotInTensorFlow();
  }
  const Array beyond = F64({3}, {-kInf, kInf, kNan});
  rows.Add("Ndtri", {F64({3}, {0, 1, 2})}).Gives(beyond).NoGradientCheck().NotInTensorFlow();
  rows.Add("Erfinv", {F64({3}, {-1, 1, 2})}).Gives(beyond).NoGradientCheck().NotInTensorFlow();
  rows.Add("BesselI1", {F64(0)}).Gives(F64(0));
}

void AddIncompleteRows(Rows& rows) {
  const std::pair<const char*, double (*)(double, double)> cases[] = {
      {"Igamma", [](double a, double x) -> double { return LowerGamma(a, x); }},
      {"Igammac", [](double a, double x) -> double { return 1 - LowerGamma(a, x); }},
      {"IgammaGradA", LowerGammaByShape},
      {"RandomGammaGrad",
       [](double a, double x) -> double { return -LowerGammaByShape(a, x) / GammaDensity(a, x); }},
  };
  for (const auto& [op, function] : cases) {
    rows.Add(op, {Floats({4, 1}, 0.5, 6), Floats({5}, 0.3, 6)}).Each(function);
    rows.Add(op, {F64(2), Floats({0})}).Gives(F64({0}, {})).Gradient({F64(0)});
    rows.Add(op, {F64({3}, {-1, 1, kNan}), F64({3}, {1, -1, 1})})
        .Gives(F64({3}, Values(3, kNan)))
        .NoGradientCheck();
  }
  const Array ends = F64({2}, {0, kInf}), zeros = F64({2}, {0, 0});
  rows.Add("Igamma", {F64(2), ends})
      .Gives(F64({2}, {0, 1}))
      .Gradient({F64(0), zeros})
      .NotInTensorFlow();
  rows.Add("Igammac", {F64(2), ends}).Gives(F64({2}, {1, 0})).NoGradientCheck().NotInTensorFlow();

  rows.Add("Betainc", {Floats({2, 1, 1}, 0.5, 6), Floats({3, 1}, 0.5, 6), Floats({4}, 0.1, 0.9)})
      .Each(LowerBeta)
      .Fixed(0)
      .Fixed(1);
  rows.Add("Betainc", {F64(2), F64(1), F64({3}, {0, 0.5, 1})})
      .Gives(F64({3}, {0, 0.25, 1}))
      .Gradient({F64(kNan), F64(kNan), F64({3}, {0, 1, 2})});
  rows.Add("Betainc", {F64({3}, {0, 1, 1}), F64({3}, {1, -1, 1}), F64({3}, {0.5, 0.5, 2})})
      .Gives(F64({3}, Values(3, kNan)))
      .NoGradientCheck()
      .NotInTensorFlow();
  rows.Add("Betainc", {Floats({2}), Floats({3}), F64(0.5)}).Fails("[3]");
}

}  // namespace

UG_OP_ROWS(rows) {
  AddUnaryRows(rows);
  AddIncompleteRows(rows);

  const auto hypot = [](double x, double y) { return std::hypot(x, y); };
  rows.Add("Hypot", {Floats({3, 1}), Floats({23})}).Each(hypot);
  rows.Add("Hypot", {F64(0), F64(0)}).Gives(F64(0)).Gradient({F64(0), F64(0)});
  rows.Add("Hypot", {F64(-kInf), F64(kNan)}).Gives(F64(kInf)).NoGradientCheck();
  rows.Add("Hypot", {F64({2}, {3e300, 3e-300}), F64({2}, {-4e300, 4e-300})})
      .Gives(F64({2}, {5e300, 5e-300}))
      .Gradient({F64({2}, {0.6, 0.6}), F64({2}, {-0.8, 0.8})})
      .SixDigits()
      .AsWritten();
}

}  // namespace ug::test
