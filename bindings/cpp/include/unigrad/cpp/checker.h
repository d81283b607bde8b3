// Checking gradients against finite differences. A lambda runs many times, at points near the given
// one, so it must be pure. The current context must not be tracing.

#ifndef UNIGRAD_CPP_CHECKER_H_
#define UNIGRAD_CPP_CHECKER_H_

#include <optional>
#include <string>
#include <vector>

#include "unigrad/cpp/callback.h"

namespace unigrad {

enum class CheckMethod : UG_CheckMethod {
  kAutomatic = UG_CHECK_AUTOMATIC,  // The full Jacobian up to 256 by 256, and projections beyond.
  kFullJacobian = UG_CHECK_FULL_JACOBIAN,
  kProjections = UG_CHECK_PROJECTIONS,
};

// What one comparison found. unigrad/checker.h explains each.
enum class CheckOutcome : UG_CheckOutcome {
  kAgrees = UG_CHECK_AGREES,
  kInconclusive = UG_CHECK_INCONCLUSIVE,
  kKink = UG_CHECK_KINK,
  kNanOutput = UG_CHECK_NAN_OUTPUT,
  kMismatch = UG_CHECK_MISMATCH,
};

struct CheckOptions {
  struct Tolerance {
    double relative = 0, absolute = 0;
  };

  int order = 1;  // Or 2.
  CheckMethod method = CheckMethod::kAutomatic;
  int projections = 4;
  int64_t seed = 0;
  std::optional<Tolerance> tolerance{};  // By default relative: 1e-3, or 1e-6 if all is float64.
  std::vector<int> skipped_inputs{};     // Held constant. They count as in Flatten.
};

// Tensors count as in Flatten and elements in row-major order; -1 stands for a projection.
struct CheckComparison {
  CheckOutcome outcome;
  int order, input, output;
  int64_t input_element, output_element;
  double analytic, numerical, error, uncertainty;
};

class [[nodiscard]] CheckReport {
 public:
  explicit CheckReport(detail::Owned<UG_CheckReport> handle)
      : handle_(detail::Share(std::move(handle))) {}

  // True if every comparison agrees or is at a kink.
  bool passed() const { return UG_CheckPassed(handle_.get()) != 0; }
  // One line with the counts and the worst comparison.
  std::string summary() const { return UG_CheckSummary(handle_.get()); }
  int64_t count(CheckOutcome outcome) const {
    return UG_CheckCount(handle_.get(), static_cast<UG_CheckOutcome>(outcome));
  }
  CheckComparison worst() const {
    const UG_CheckReport* report = handle_.get();
    return {static_cast<CheckOutcome>(UG_CheckWorstOutcome(report)),
            UG_CheckWorstOrder(report),
            UG_CheckWorstInput(report),
            UG_CheckWorstOutput(report),
            UG_CheckWorstInputElement(report),
            UG_CheckWorstOutputElement(report),
            UG_CheckWorstAnalytic(report),
            UG_CheckWorstNumerical(report),
            UG_CheckWorstError(report),
            UG_CheckWorstUncertainty(report)};
  }

 private:
  std::shared_ptr<UG_CheckReport> handle_;
};

namespace detail {

inline Owned<UG_CheckOptions> ToC(const CheckOptions& options) {
  auto handle = Make(UG_NewCheckOptions);
  Call(UG_SetCheckOrder, handle.get(), options.order);
  Call(UG_SetCheckMethod, handle.get(), static_cast<UG_CheckMethod>(options.method));
  Call(UG_SetCheckProjections, handle.get(), options.projections);
  Call(UG_SetCheckSeed, handle.get(), options.seed);
  if (const auto& tolerance = options.tolerance) {
    Call(UG_SetCheckTolerance, handle.get(), tolerance->relative, tolerance->absolute);
  }
  for (const int input : options.skipped_inputs) Call(UG_SkipCheckOfInput, handle.get(), input);
  return handle;
}

}  // namespace detail

// Compares the derivatives of every float tensor that `f` returns, by every float tensor of `x`,
// with finite differences. A wrong gradient is told by the report, and is not an error. What
// float32 leaves in doubt is checked again in float64, so `f` may be called on that.
template <typename F, typename X = std::vector<Tensor>>
CheckReport CheckGradients(F&& f, const X& x, const CheckOptions& options = {}) {
  const detail::Flat point = detail::Flat::Of(x);
  detail::CommonLayout layout;
  const auto run = [&](const std::vector<Tensor>& inputs) {
    return layout.Check(detail::Flat::Of(f(detail::Builder::Build<X>(point.layout, inputs))));
  };
  return CheckReport(detail::Make(UG_CheckGradients, CurrentContext(),
                                  detail::Lend("checked", run).get(),
                                  detail::Handles(point.tensors).data(),
                                  detail::Count(point.tensors), detail::ToC(options).get()));
}

// The gradient at `x` of the sum of the tensor that `f` returns, by central differences.
template <typename F, typename X = std::vector<Tensor>>
X NumericalGradient(F&& f, const X& x) {
  detail::Model model = [&](const std::vector<Tensor>& inputs) {
    return std::vector<Tensor>{f(Unflatten(x, inputs))};
  };
  const std::vector<UG_Tensor*> point = detail::Handles(Flatten(x));
  int32_t input = 0;
  const auto next = [&](const Tensor&) {
    return detail::Run(UG_NumericalGradient, detail::RunModel, &model, point.data(),
                       detail::Count(point), input++, /*use_function=*/0);
  };
  return TreeMap(next, x);
}

}  // namespace unigrad

#endif  // UNIGRAD_CPP_CHECKER_H_
