// The functions that StableHLO has no instruction for.

#include <cmath>
#include <numbers>

#include "absl/strings/ascii.h"
#include "backends/stablehlo/lowering.h"

namespace ug::hlo {
namespace {

// exp(-|x|) I_n(x), by the power series up to 20 and by the asymptotic one beyond.
Value ScaledBessel(int n, const Value& x) {
  constexpr double kChange = 20;
  const Value size = Abs(x), near = Minimum(size, kChange), quarter = near * near / 4;
  Value series = ScalarLike(x, 1);
  for (int k = 40; k > 0; --k) series = 1 + series * quarter * (1.0 / (k * (k + n)));
  const Value inverse = 1 / Maximum(size, kChange);
  Value tail = ScalarLike(x, 1);
  for (int k = 30; k > 0; --k) {
    tail = 1 + tail * inverse * (((2 * k - 1) * (2 * k - 1) - 4 * n * n) / (8.0 * k));
  }
  series = series * Exp(-near);
  tail = tail * Sqrt(inverse) * (1 / std::sqrt(2 * std::numbers::pi));
  return n == 0 ? Select(size < kChange, series, tail)
                : Select(size < kChange, series * x / 2, tail * Unary("sign", x));
}

// The z at which erfc(z) is `tail`, in [0, 1], and erf(z) is `centre`. The smaller of the two has
// the digits. Halley's steps triple those of a start that is within 2e-3.
Value InverseError(const Value& tail, const Value& centre) {
  const Value t = Sqrt(-Log(tail / 2) * 2);
  const Value start = (t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)));
  Value z =
      Select(centre < 0.1, centre * (std::sqrt(std::numbers::pi) / 2), start / std::numbers::sqrt2);
  for (int step = 0; step < 3; ++step) {
    const Value miss =
        Select(centre < 0.5, Special("erf", {z}) - centre, tail - Special("erfc", {z}));
    // Apart, the two halves of exp(z^2) do not overflow. Nor, for a tiny tail, does the miss
    // vanish.
    const Value half = Exp(z * z / 2);
    const Value newton = miss * half * half * (std::sqrt(std::numbers::pi) / 2);
    z = z - newton / (1 + z * newton);
  }
  return Select(Equal(tail, 0), INFINITY, Select(tail < 0, NAN, z));
}

// As the CPU's kernels do, these compute in float64.
void InFloat64(RuleTable& rules, const char* op, Value (*f)(const Value&)) {
  rules.Add(op, [f](Lowering& l) { return f(Convert(l.input(0), DType::kFloat64)); });
}

}  // namespace

void AddSpecialRules(RuleTable& rules) {
  for (const std::string op : {"Asin", "Acos", "Atan", "Sinh", "Cosh", "Erf", "Erfc"}) {
    rules.Add(op, [name = absl::AsciiStrToLower(op)](Lowering& l) {
      return Special(name.c_str(), {l.input(0)});
    });
  }
  InFloat64(rules, "Lgamma", [](const Value& x) { return Special("lgamma", {x}); });
  InFloat64(rules, "Digamma", [](const Value& x) { return Special("digamma", {x}); });
  rules.Add("Polygamma", [](Lowering& l) {
    return Special("polygamma",
                   {Convert(l.input(0), DType::kFloat64), Convert(l.input(1), DType::kFloat64)});
  });
  InFloat64(rules, "BesselI0e", [](const Value& x) { return ScaledBessel(0, x); });
  InFloat64(rules, "BesselI1e", [](const Value& x) { return ScaledBessel(1, x); });
  InFloat64(rules, "Erfinv", [](const Value& x) {
    const Value size = Abs(x);
    return InverseError(1 - size, size) * Unary("sign", x);
  });
  InFloat64(rules, "Ndtri", [](const Value& p) {
    const Value z = InverseError(Minimum(p, 1 - p) * 2, Abs(p - 0.5) * 2) * std::numbers::sqrt2;
    return Select(p < 0.5, -z, z);
  });
  for (const char* op : {"Igamma", "Igammac", "IgammaGradA", "RandomGammaGrad", "Betainc"}) {
    rules.Leave(op, "StableHLO lacks it, and the length of its series differs by element");
  }
  rules.Leave("_GammaDensity", "StableHLO lacks it, and its formula cancels for a large shape");
}

}  // namespace ug::hlo
