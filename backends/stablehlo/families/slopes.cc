// The slopes of the functions that saturate. Their expansions take two exponentials, and these one.

#include "backends/stablehlo/lowering.h"

namespace ug::hlo {
namespace {

// e / (1 + e)^2 is the same for e = exp(-x) and exp(x), and the smaller cannot overflow.
Value LogisticSlope(const Value& x) {
  const Value e = Exp(-Abs(x)), sum = 1 + e;
  return e / (sum * sum);
}

}  // namespace

void AddSlopesRules(RuleTable& rules) {
  rules.Add("_SigmoidSlope", [](Lowering& l) { return LogisticSlope(l.input(0)); });
  rules.Add("_TanhSlope", [](Lowering& l) { return 4 * LogisticSlope(2 * l.input(0)); });
}

}  // namespace ug::hlo
