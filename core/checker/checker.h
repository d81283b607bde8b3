// Compares the derivatives that the tape gives for a function with finite differences.

#ifndef UNIGRAD_CORE_CHECKER_CHECKER_H_
#define UNIGRAD_CORE_CHECKER_CHECKER_H_

#include <optional>
#include <vector>

#include "core/checker/report.h"
#include "core/function/function.h"

namespace ug {

// The defaults: if an input or an output is float32, and if all are float64.
inline constexpr Tolerance kSingleTolerance = {1e-3, 0};
inline constexpr Tolerance kDoubleTolerance = {1e-6, 0};

struct CheckOptions {
  enum class Method { kAutomatic, kFullJacobian, kProjections };

  int order = 1;
  Method method = Method::kAutomatic;
  int projections = 4;  // For each input.
  uint64_t seed = 0;
  std::optional<Tolerance> tolerance;  // By default it follows the dtypes.
  std::vector<int> skipped;            // Inputs to hold constant.
};

// `context` is eager. The second order checks the function (inputs, seeds) -> gradients in turn.
StatusOr<CheckReport> CheckAsGiven(Context& context, const Function& function, Inputs inputs,
                                   const CheckOptions& options);

// The same, and then again in float64 if float32 has left a doubt and the function can run in that.
StatusOr<CheckReport> CheckGradients(Context& context, const Function& function, Inputs inputs,
                                     const CheckOptions& options);

}  // namespace ug

#endif  // UNIGRAD_CORE_CHECKER_CHECKER_H_
